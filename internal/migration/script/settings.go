package script

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// Settings is a settings file, or the defaults.
type Settings struct {
	File         string   // "" if there is none
	MigrationDir string   // with the Reader's Dir joined
	History      *History // nil without a history block
	// Secrets are the credentials in the file, to keep out of all output.
	Secrets []string
}

// Settings reads the file that --config names, else TFMIGRATE_CONFIG, else .tfmigrate.hcl, which may be absent.
func (r Reader) Settings(config string) (*Settings, error) {
	fromEnv := r.getenv("TFMIGRATE_CONFIG")
	named := cmp.Or(config, fromEnv)
	file := within(r.Dir, cmp.Or(named, ".tfmigrate.hcl"))
	data, err := readFile(file, textenc.MaxScript)
	if errors.Is(err, fs.ErrNotExist) && named == "" {
		return &Settings{MigrationDir: within(r.Dir, ".")}, nil
	} else if err != nil {
		return nil, err
	}
	d, err := r.open(file, data)
	if err != nil {
		return nil, err
	}
	block := d.only("tfmigrate")
	if block == nil {
		return nil, d.err()
	}
	var body struct {
		MigrationDir string `hcl:"migration_dir,optional"`
		Cloud        bool   `hcl:"is_backend_terraform_cloud,optional"` // tfmigrate needs it; a scratch copy does not
		History      *struct {
			Storage struct {
				Type  string    `hcl:"type,label"`
				Range hcl.Range `hcl:",def_range"`
				Body  hcl.Body  `hcl:",remain"`
			} `hcl:"storage,block"`
		} `hcl:"history,block"`
	}
	d.check(gohcl.DecodeBody(block.Body, d.context, &body))
	s := &Settings{File: file, MigrationDir: within(r.Dir, cmp.Or(body.MigrationDir, "."))}
	if h := body.History; h != nil && h.Storage.Body != nil {
		store, err := d.storage(h.Storage.Type, h.Storage.Body, s)
		if err != nil {
			d.fail(h.Storage.Range.Start.Line, "%w", err)
		}
		s.History = &History{store: store, dir: s.MigrationDir}
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Files names all migrations in the migration directory, in order. The history and the settings are not among them.
func (s *Settings) Files() (names []string, err error) {
	entries, err := os.ReadDir(s.MigrationDir)
	if err != nil {
		return nil, fmt.Errorf("reading migration_dir: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || strings.HasPrefix(name, ".") || (filepath.Ext(name) != ".hcl" && filepath.Ext(name) != ".json") {
			continue
		}
		if path := realPath(filepath.Join(s.MigrationDir, name)); path != realPath(s.File) && (s.History == nil || path != s.History.Location()) {
			names = append(names, name)
		}
	}
	return names, nil
}

// Pending names the Files that are not recorded.
func (s *Settings) Pending(records *Records) ([]string, error) {
	names, err := s.Files()
	return slices.DeleteFunc(names, func(name string) bool { _, applied := records.Applied(name); return applied }), err
}

func realPath(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return disk.RealPath(absolute)
}

// keyOf gives a file in the migration directory one key, however it is named, so that it is not applied twice.
func keyOf(dir, name string) string {
	base := filepath.Base(name)
	if base != name && realPath(filepath.Dir(within(dir, name))) != realPath(dir) {
		return filepath.ToSlash(filepath.Clean(name))
	}
	return base
}
