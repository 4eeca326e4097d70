package stateset

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var (
	stateName  = lazy.Regexp(`(?i)(\.tfstate(env:[^/]*)?|\.state)$`)
	backupName = lazy.Regexp(`(?i)(\.(backup|bak|orig|old)|~|(^|/)errored\.tfstate)$`)
	// otherName saves reading what may be large, and is never a state.
	otherName = lazy.Regexp(`(?i)\.(zip|gz|tgz|tar|bz2|xz|zst|jar|whl|deb|rpm|exe|iso|png|jpe?g|gif|svg|pdf|mp4|parquet|csv|log|md|html|tfplan)$`)
)

// glob is a pattern for names with slashes, in which ** also matches those.
type glob struct {
	// base is the folders that hold no wildcard, and rest what follows them. rest is "" if nothing does.
	base, rest string
}

func parseGlob(pattern string) (glob, error) {
	if !doublestar.ValidatePattern(pattern) {
		return glob{}, errors.New("a bracket or a brace in the pattern is not closed; put a backslash before one that is part of a name")
	}
	if !strings.ContainsAny(pattern, `*?[{\`) {
		return glob{base: pattern}, nil
	}
	base, rest := doublestar.SplitPattern(pattern)
	rest = strings.TrimSuffix(rest, "/")
	for segment := range strings.SplitSeq(rest, "/") {
		// It would stop at a slash, and so miss states.
		if segment != "**" && strings.Contains(segment, "**") {
			return glob{}, fmt.Errorf("** must stand alone between slashes, as in **/*.tfstate, and does not in %s", segment)
		}
	}
	return glob{base: base, rest: rest}, nil
}

// matches takes a name below the base.
func (g glob) matches(name string) bool { return doublestar.MatchUnvalidated(g.rest, name) }

// mayMatchBelow reports whether anything in a folder below the base can match.
func (g glob) mayMatchBelow(folder string) bool {
	if strings.Contains(g.rest, "{") { // An alternative may hold slashes.
		return true
	}
	segments := strings.Split(g.rest, "/")
	for i, name := range strings.Split(folder, "/") {
		if segments[i] == "**" {
			return true
		}
		if i == len(segments)-1 || !doublestar.MatchUnvalidated(segments[i], name) {
			return false
		}
	}
	return true
}

// passesOver reports a backup, or a file of another kind, unless the pattern ends as it does and so asks for it.
func (g glob) passesOver(name string) bool {
	ending := backupName().FindString(name) + otherName().FindString(name)
	return ending != "" && !strings.HasSuffix(g.rest, path.Base(ending))
}

var wildcard = lazy.Regexp(`[*?\[\]{}\\]`)

// Below is the pattern for all that is in or below a folder, whatever characters its name has.
func Below(dir string) string {
	return wildcard().ReplaceAllString(filepath.ToSlash(dir), `\$0`) + "/**"
}
