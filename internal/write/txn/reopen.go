package txn

import (
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func reopen(s journal.State, opts locate.Options) (locate.Target, error) {
	target, err := locate.Reopen(s.Place(), opts)
	// A tombstone and a digest are the driver's own business, and need no key.
	if s.Exception == retireException || s.Exception == reinstateException || s.Digest != nil {
		return target.Native(), err
	}
	return target, err
}
