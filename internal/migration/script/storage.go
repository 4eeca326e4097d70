package script

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/gcs"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/s3"
)

// storage opens a history's store, and makes no request. Problems with attributes are left in d.
func (d *document) storage(kind string, body hcl.Body, s *Settings) (backend.Store, error) {
	switch kind {
	case "local":
		var block struct {
			Path string `hcl:"path"`
		}
		if d.check(gohcl.DecodeBody(body, d.context, &block)) && block.Path == "" {
			return nil, errors.New("path must not be empty")
		}
		path := realPath(within(d.Dir, block.Path))
		return historyFile{local.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")), path}, nil
	case "gcs":
		var block struct {
			Bucket string `hcl:"bucket"`
			Name   string `hcl:"name"`
		}
		if d.check(gohcl.DecodeBody(body, d.context, &block)) && (block.Bucket == "" || block.Name == "") {
			return nil, errors.New("bucket and name must not be empty")
		}
		emulator := d.getenv("STORAGE_EMULATOR_HOST")
		return gcs.Object(block.Bucket, block.Name, emulator)
	case "s3":
		return d.s3Storage(body, s)
	}
	return nil, fmt.Errorf("%q is no type of storage; there are local, s3 and gcs", kind)
}

func (d *document) s3Storage(body hcl.Body, s *Settings) (backend.Store, error) {
	var block struct {
		Bucket         string `hcl:"bucket"`
		Key            string `hcl:"key"`
		Region         string `hcl:"region,optional"`
		Endpoint       string `hcl:"endpoint,optional"`
		AccessKey      string `hcl:"access_key,optional"`
		SecretKey      string `hcl:"secret_key,optional"`
		Profile        string `hcl:"profile,optional"`
		RoleARN        string `hcl:"role_arn,optional"`
		KMSKey         string `hcl:"kms_key_id,optional"`
		SkipValidation bool   `hcl:"skip_credentials_validation,optional"` // They are never validated.
		SkipMetadata   bool   `hcl:"skip_metadata_api_check,optional"`
		PathStyle      bool   `hcl:"force_path_style,optional"`
	}
	if !d.check(gohcl.DecodeBody(body, d.context, &block)) {
		return nil, nil
	}
	if block.SecretKey != "" {
		s.Secrets = append(s.Secrets, block.SecretKey)
	}
	settings := backend.NewSettings(nil)
	for key, value := range map[string]string{
		"bucket": block.Bucket, "key": block.Key, "region": block.Region, "endpoint": block.Endpoint,
		"access_key": block.AccessKey, "secret_key": block.SecretKey, "profile": block.Profile, "role_arn": block.RoleARN,
		"kms_key_id": block.KMSKey, "encrypt": strconv.FormatBool(block.KMSKey != ""),
		"skip_metadata_api_check": strconv.FormatBool(block.SkipMetadata), "force_path_style": strconv.FormatBool(block.PathStyle),
	} {
		settings.Set(key, value)
	}
	return s3.Object(settings)
}

// historyFile is a local history. Its lock is on a file beside it, so that it can be replaced atomically:
// unlike a state, it has no backup to repair it from.
type historyFile struct {
	*local.Store
	path string
}

func (f historyFile) Location() string { return f.path }

func (f historyFile) Read(context.Context) ([]byte, error) {
	data, err := textenc.MaxState.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, backend.ErrNoState
	}
	return data, err
}

func (f historyFile) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	lock, err := f.Store.Lock(ctx, info)
	if locked, ok := errors.AsType[*backend.LockedError](err); ok {
		locked.Location = f.path
	}
	if err != nil {
		return nil, err
	}
	return &historyFileSession{Session: lock, file: f}, nil
}

type historyFileSession struct {
	backend.Session
	file historyFile
	seen []byte
}

func (s *historyFileSession) Read(ctx context.Context) (_ []byte, err error) {
	s.seen, err = s.file.Read(ctx)
	return s.seen, err
}

func (s *historyFileSession) Write(ctx context.Context, data []byte) error {
	stored, err := s.file.Read(ctx)
	switch {
	case err != nil && !errors.Is(err, backend.ErrNoState):
		return err
	case !bytes.Equal(stored, s.seen):
		return backend.ErrChanged
	}
	if err := Save(s.file.path, data); err != nil {
		return err
	}
	s.seen = data
	return nil
}

// Save replaces or creates a file atomically. It keeps the file's mode, and a link to it.
func Save(path string, data []byte) error {
	path = realPath(path)
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if _, err := disk.MakeDirs(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return disk.Replace(path, data, mode)
}
