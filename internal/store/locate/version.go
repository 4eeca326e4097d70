package locate

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// versionKey names one of the store's own versions in a URL's query.
const versionKey = "version"

// hasVersionKey is true of an empty value too, which must not stand for the present state.
func hasVersionKey(location string) bool {
	u, err := url.Parse(location)
	return err == nil && u.Query().Has(versionKey)
}

// namesVersion reports version:ID, unless a file has that name.
func namesVersion(dir, state string) bool {
	if !strings.HasPrefix(state, backend.VersionPrefix) {
		return false
	}
	_, err := os.Stat(tffile.Within(dir, state))
	return err != nil
}

// resolveVersion finds a version of the working directory's state.
func resolveVersion(opts Options) (Target, error) {
	prefix := strings.TrimPrefix(opts.State, backend.VersionPrefix)
	opts.State = ""
	opts.Create = true // The workspace may have been deleted since.
	live, err := Resolve(opts)
	if err != nil {
		return Target{}, err
	}
	return atVersion(live, prefix, opts)
}

// atVersion keeps live's root module, for plans and schemas. It leaves out the backend, so that
// nothing reaches the present state through the result.
func atVersion(live Target, prefix string, opts Options) (Target, error) {
	keeper, err := backend.KeeperOf(live.Store)
	if err != nil {
		return Target{}, err
	}
	id, data, err := backend.ReadVersion(opts.context(), live.Store, prefix)
	if err != nil {
		return Target{}, err
	}
	return Target{
		Store:   &versionStore{VersionKeeper: keeper, live: live, id: id, data: data},
		Version: id, URL: live.URL, Warnings: live.Warnings,
		RootDir: live.RootDir, Workspace: live.Workspace, Unit: live.Unit, PresumesWorkspace: live.PresumesWorkspace, hookBackends: live.hookBackends,
	}, nil
}

// versionStore is one version of a state. It reaches the other versions too, to compare them with.
type versionStore struct {
	backend.VersionKeeper
	live Target
	id   string
	data []byte
}

func (s *versionStore) Location() string {
	return withQuery(s.live.Store.Location(), versionKey, s.id)
}

func (s *versionStore) Read(context.Context) ([]byte, error) { return s.data, nil }

func (s *versionStore) Lock(context.Context, backend.LockInfo) (backend.Session, error) {
	return nil, ReadOnlyVersion(s.id)
}

// Encrypted keeps what was decrypted from being stored in the clear.
func (s *versionStore) Encrypted() bool { return s.live.Encrypted() }

// ReadOnlyVersion refuses a write to a version.
func ReadOnlyVersion(id string) error {
	return fmt.Errorf("%w, as it is %s%s. Name the state without the version; `tfsurgeon history restore` brings a version back",
		backend.ErrReadOnly, backend.VersionPrefix, id)
}
