package txn

import (
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func reopen(s journal.State, opts locate.Options) (locate.Target, error) {
	target, err := locate.Reopen(s.Place(), opts)
	if err == nil && (s.Exception == retireException || s.Exception == reinstateException) {
		return target.Native() // OpenTofu can neither pull a tombstone nor push over one.
	}
	return target, err
}
