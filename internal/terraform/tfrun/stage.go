package tfrun

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// staging is one Input laid over the scratch copy.
type staging struct {
	s        *scratch
	replaced []string // in order; the original of each, if any, is at stash(index)
}

// stage lays in over the scratch copy. The caller must undo it, even on error.
func (s *scratch) stage(in Input, withVars bool) (*staging, error) {
	st := &staging{s: s}
	files, err := s.filesFor(in, withVars)
	if err != nil {
		return st, err
	}
	if err := st.redirectReaders(files, in.Others); err != nil {
		return st, err
	}
	encrypted := s.onlyKeys || IsEncrypted(in.State)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		if data != nil && tffile.IsConfig(filepath.Base(name)) {
			data = s.mirror.rewrite(filepath.Base(name), detach(name, data, encrypted))
		}
		if err := st.overlay(name, data); err != nil {
			return st, fmt.Errorf("cannot put %s in the scratch copy: %w", name, err)
		}
	}
	if err := s.prepareOutputs(in.State); err != nil {
		return st, fmt.Errorf("cannot make room for a data source's file in the scratch copy: %w", err)
	}
	if err := st.putState(in.State); err != nil {
		return st, fmt.Errorf("cannot put the state in the scratch copy: %w", err)
	}
	s.proxies.input = in
	s.storedObjects = sync.OnceValue(in.refreshed)
	s.env = s.site.childEnv()
	if config := s.env["TF_ENCRYPTION"]; config != "" {
		s.env["TF_ENCRYPTION"] = detachEncryption(config, encrypted)
	}
	return st, s.tf.SetEnv(s.env)
}

// filesFor merges the root module, the overlay and the variables.
func (s *scratch) filesFor(in Input, withVars bool) (map[string][]byte, error) {
	files := maps.Clone(s.config)
	for name, data := range in.Files {
		path := filepath.Join(s.userDir, s.site.nameOf(name))
		rel, err := filepath.Rel(s.userDir, path)
		if err != nil || filepath.IsAbs(name) || rel == "." {
			return nil, fmt.Errorf("%q is not a file's path relative to the root module", name)
		}
		if resolve(filepath.Dir(path)) == s.userDir {
			rel = filepath.Base(path)
		}
		files[rel] = data
	}
	if len(loadOrder(files, true)) == 0 && (len(in.Files) > 0 || s.site.splitFrom != "") {
		// A root module that is about to come or to go is planned as an empty one.
		files[scratchPrefix+"empty.tf"] = []byte("terraform {}\n")
	}
	root := outlineOf(files, s.binary)
	s.configBroken = root.broken
	s.importTargets = root.importTargets
	if err := s.copyModules(root); err != nil {
		return nil, fmt.Errorf("cannot copy a local module: %w", err)
	}
	if !withVars {
		return files, nil
	}
	return files, s.addVarFiles(files, root.variables)
}

func (st *staging) overlay(name string, data []byte) error {
	path := filepath.Join(st.s.userDir, name)
	dir := resolve(filepath.Dir(path))
	if err := st.s.mirror.open(dir); err != nil {
		return err
	}
	return st.replace(filepath.Join(st.s.mirror.at(dir), filepath.Base(path)), data)
}

func (st *staging) putState(state []byte) error {
	path := st.s.statePath()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil { // a workspace is its folder
		return err
	}
	if len(state) == 0 {
		state = nil
	}
	return st.replace(path, state)
}

func (st *staging) replace(path string, data []byte) error {
	if info, err := os.Lstat(path); err == nil {
		if info.IsDir() {
			return errors.New("it is a directory")
		}
		if err := os.Rename(path, st.stash(len(st.replaced))); err != nil {
			return err
		}
	}
	st.replaced = append(st.replaced, path)
	if data == nil {
		return nil
	}
	return writeFile(path, data)
}

func (st *staging) stash(i int) string { return filepath.Join(st.s.base, "stash-"+strconv.Itoa(i)) }

func (st *staging) undo() error {
	var errs []error
	for i, path := range slices.Backward(st.replaced) {
		errs = append(errs, os.RemoveAll(path))
		if exists(st.stash(i)) {
			errs = append(errs, os.Rename(st.stash(i), path))
		}
	}
	return errors.Join(errs...)
}

// hasField reports whether a JSON object has a top-level field of that name.
func hasField(document []byte, name string) bool {
	var fields map[string]json.RawMessage
	return bytes.Contains(document, []byte(name)) && json.Unmarshal(document, &fields) == nil && fields[name] != nil
}
