package op

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// whyNotSame returns "" if two records of one type stand for the same real object. A refresh or an apply may have
// changed one of them, but an equal ID alone proves nothing: a role named admin exists in every account.
func whyNotSame(a, b *statefile.Object, policy secret.Policy) string {
	const advice = ". If they are one real object, finish with `tfsurgeon rm` on the source"
	switch {
	case a.Addr().Mode == statefile.Data:
		return "" // It is read again by every plan.
	case a.ID() != b.ID():
		return "that is another object, with another ID"
	case identity.Mark(a) != identity.Mark(b):
		return "that is another generated value, and each state has the only copy of its own"
	case a.Provider() != b.Provider():
		return "the two have different providers" + advice
	}
	changes, err := diff.Values(a.Attributes(), b.Attributes())
	if err != nil {
		return "their attributes cannot be compared" + advice
	}
	if secrets := loss.OverwrittenSecrets(a, changes, policy); len(secrets) > 0 {
		return "the two differ in " + termtext.Some(secrets, mostListed) + ", and the source may have the only copy of that secret" + advice
	}
	var differing []string
	for _, change := range changes {
		// Deeper steps may be the keys of a secret map.
		name, _ := change.Path[0].Text()
		differing = append(differing, name)
	}
	if len(differing) == 0 {
		return ""
	}
	elsewhere := slices.ContainsFunc(differing, func(name string) bool {
		return identity.IsFixed(name) && identity.Text(a, name) != "" && identity.Text(b, name) != ""
	})
	// An update may have changed a qualifier such as a name, which an ID that is unique anywhere outweighs.
	certain := identity.Compare(a, b) == identity.Certain || identity.HasGlobalID(a)
	if certain && !elsewhere {
		return ""
	}
	return "the two differ in " + termtext.Some(slices.Compact(differing), mostListed) + advice
}

func isMissing(err error) bool {
	return errors.Is(err, statefile.ErrNotFound) || errors.As(err, new(*selector.NoMatchError))
}

var capturesRun = lazy.Regexp(`(\$\{[^}]*\}|\$[0-9]+|\*)+`)

// arrived reports whether d holds something where the pair would have put it.
func (p Pair) arrived(d *Draft) bool {
	where := capturesRun().ReplaceAllString(p.To, "*")
	if target, err := statefile.ParseAddr(where); where == RootModule || (err == nil && target.IsModule()) {
		// A resource that moves to a module keeps its name.
		name := p.From
		if from, err := statefile.ParseAddr(p.From); err == nil && !from.IsModule() {
			from.Module = ""
			name = from.String()
		} else if p.From == RootModule || strings.HasPrefix(p.From, "module.") {
			name = "*"
		}
		if name != "*" || where == RootModule {
			where = strings.TrimLeft(where+"."+name, ".")
		}
	}
	_, err := d.lookUp(where)
	return err == nil
}
