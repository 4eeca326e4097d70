package refactor

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// leaveOutPresent keeps a supporting block from being written where the destination has the same. One that differs
// is refused: a plan may be clean with another region or password, until something is replaced.
func (s *splitting) leaveOutPresent() error {
	var errs []error
	for _, b := range s.from.blocks {
		if !s.travels[b] {
			continue
		}
		errs = append(errs, s.noteProviders(b))
		if b.key == "" || s.names[b.key] != "" {
			continue
		}
		present := s.to.first(b.key)
		switch {
		case len(s.from.declared[b.key]) > 1:
			errs = append(errs, byHand("%s is needed, and is declared again in %s", b.key, filepath.Base(s.from.declared[b.key][1].file.path)))
		case s.readsDestination[b.key]:
			s.present[b] = true
		case present == nil:
			s.to.taken[b.key] = true
			errs = append(errs, s.checkInput(b))
		default:
			s.present[b] = true
			errs = append(errs, s.checkSame(b, present))
		}
	}
	return errors.Join(errs...)
}

func (s *splitting) noteProviders(b *block) error {
	for _, ref := range s.providersOf(b) {
		isNoted := s.providerNames[ref.Name]
		s.providerNames[ref.Name] = true
		present := s.to.first(providerKey(ref))
		if isNoted || present == nil || s.from.first(providerKey(ref)) != nil {
			continue
		}
		if len(present.syntax.Body.Attributes)+len(present.syntax.Body.Blocks) > 0 {
			return errDiffers(present)
		}
	}
	return nil
}

// checkInput makes sure that a unit gives a variable what the source does.
func (s *splitting) checkInput(b *block) error {
	name, isVariable := strings.CutPrefix(b.key, "var.")
	if !isVariable || bytes.Equal(s.Source.Inputs[name], s.Destination.Inputs[name]) {
		return nil
	}
	return fmt.Errorf("the input %s is needed, and would have another value in the destination. Give it the source's value in %s first", name, filepath.Join(s.toHome.dir, UnitFile))
}

func errDiffers(present *block) error {
	if present.syntax.Type == "provider" {
		return byHand("the blocks need %s as the source configures it, and %s configures it otherwise", present.key, present.file.path)
	}
	return fmt.Errorf("%s is needed, and %s has another one, or one with another value. Rename one of the two first", present.key, present.file.path)
}

func (s *splitting) checkSame(b, present *block) error {
	// The same words name another object there.
	readsObject := func(r *reference) bool { return s.from.first(r.key) != nil && !isSupport(s.from.first(r.key)) }
	if slices.ContainsFunc(b.references, readsObject) {
		return errDiffers(present)
	}
	if b.syntax.Type != "variable" {
		if compact(b.file.spliced(b.span(), s.paths.splices(b))) != compact(present.file.text(present.span())) {
			return errDiffers(present)
		}
		return nil
	}
	ours, ourErr := valuesOf(b, s.fromHome, s.Source)
	theirs, theirErr := valuesOf(present, s.toHome, s.Destination)
	if err := errors.Join(ourErr, theirErr); err != nil || maps.Equal(ours, theirs) {
		return err
	}
	return errDiffers(present)
}

func compact(text string) string { return strings.Join(strings.Fields(text), " ") }

// valuesOf has the text of each value that a variable is given, by where it is given.
func valuesOf(variable *block, home *module, root Root) (map[string]string, error) {
	name := variable.syntax.Labels[0]
	values := map[string]string{}
	if fallback := variable.argument("default"); fallback != nil {
		values["default"] = compact(variable.file.text(spanOf(fallback.Expr.Range())))
	}
	if input := root.Inputs[name]; input != nil {
		values["inputs"] = string(input)
	}
	files, err := home.valueFiles()
	for _, f := range files {
		if f.body == nil {
			parsed, _ := jsonspan.Parse(f.src) // A plan reports a file that is no JSON.
			values[filepath.Base(f.path)] = compact(string(parsed.Field(name)))
		} else if given := f.body.Attributes[name]; given != nil {
			values[filepath.Base(f.path)] = compact(f.text(spanOf(given.Expr.Range())))
		}
	}
	maps.DeleteFunc(values, func(_, text string) bool { return text == "" })
	return values, err
}

// valueFiles opens the files of variables in a module's own folder.
func (m *module) valueFiles() (files []*file, err error) {
	entries, _ := os.ReadDir(m.dir) // load has listed it, if it is there.
	for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !tffile.IsVars(e.Name()) }) {
		f, err := m.open(entry.Name())
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}
