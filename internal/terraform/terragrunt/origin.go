package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// NoPlaceError says that a file of a unit's root module has no origin that we may write.
type NoPlaceError struct {
	// reason says why, and advice where the text belongs.
	reason, advice string
	// text is what was to be added.
	text []byte
}

func (e *NoPlaceError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s. %s, and run the command again.\n\n%s", e.reason, e.advice, e.text))
}

// WithText has an error of Origin print the text that found no place.
func WithText(err error, text []byte) error {
	if noPlace, ok := errors.AsType[*NoPlaceError](err); ok {
		noPlace.text = text
	}
	return err
}

func noPlace(advice, format string, args ...any) error {
	return &NoPlaceError{reason: fmt.Sprintf(format, args...), advice: advice}
}

func needsOtherFile(format string, args ...any) error {
	return hint.With(noPlace("Choose another file", format, args...), "Name the file with %s.", hint.Out)
}

// Origin returns the file of the user's from which the working copy in workDir gets, or would get, the file of that name.
// With inUnit, a new one goes beside terragrunt.hcl.
func (u *Unit) Origin(workDir, name string, inUnit bool) (string, error) {
	own := filepath.Join(u.Dir, name)
	isConfig := tffile.IsConfig(filepath.Base(name))
	// Values belong to one unit, whoever shares its module.
	perUnit := inUnit || !isConfig
	isGenerated := slices.ContainsFunc(u.generated(), func(file generatedFile) bool { return filepath.Clean(file.Path) == name })
	path := filepath.Join(u.ModuleDir(), name)
	switch {
	case isGenerated:
		return "", needsOtherFile("Terragrunt generates %s", name)
	case u.copiesOwn(own):
		path = own
	case perUnit && u.sourceHas(workDir, name):
		return "", needsOtherFile("the unit's source has a file named %s, which one in %s would hide", name, u.Dir)
	case perUnit:
		path = own
	case u.ModuleDir() == "":
		return "", u.downloadedError()
	}
	if InStack(path) {
		return "", noPlace(StackAdvice(u.Dir, "the text below"), "a stack generates %s, so %s would not last there", filepath.Dir(path), name)
	}
	isRead := isConfig || tffile.IsVars(filepath.Base(name))
	if pattern := u.exclusionOf(path); pattern != "" && isRead {
		return "", noPlace("Narrow that pattern or choose another file", "%q in the unit's exclude_from_copy keeps %s from Terraform", pattern, path)
	}
	return path, nil
}

func (u *Unit) downloadedError() error {
	err := noPlace("Add the text below to that module", "the unit's source is %s, which is no folder on this machine", u.source.address)
	if InStack(ConfigOf(u.Dir)) {
		return err
	}
	return hint.With(err, "To keep it in %s instead, add %s.", u.Dir, hint.InUnit)
}

func (u *Unit) sourceHas(workDir, name string) bool {
	isHidden := strings.HasPrefix(filepath.Base(name), ".")
	path := filepath.Join(cmp.Or(u.ModuleDir(), workDir), name)
	return !isHidden && exists(path) && u.exclusionOf(path) == ""
}
