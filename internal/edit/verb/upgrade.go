package verb

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
)

// Upgrade has the flags of `upgrade` in place. It is no Verb, since it takes plans to make its edit.
type Upgrade struct {
	Flat      bool
	Providers []string // NAME=SOURCE
}

// Declare implements Flagged.
func (u *Upgrade) Declare(flags Flags) {
	flags.BoolVar(&u.Flat, "flat", false, "when nothing is planned, keep attributes flat so that providers run their oldest migrations")
	flags.StringArrayVar(&u.Providers, "provider", nil, "give a provider's source as `NAME=SOURCE` (default hashicorp/NAME); repeatable")
}

// Sources maps providers' names to the sources that were given for them.
func (u *Upgrade) Sources() (map[string]string, error) {
	sources := map[string]string{}
	for _, assignment := range u.Providers {
		name, source, _ := strings.Cut(assignment, "=")
		earlier, repeated := sources[name]
		contradicts := repeated && earlier != source
		if name == "" || source == "" || contradicts {
			return nil, cmdline.Errorf("--provider takes NAME=SOURCE, such as github=integrations/github, once for each name")
		}
		sources[name] = source
	}
	return sources, nil
}
