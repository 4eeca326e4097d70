package kubernetes

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// store is one workspace's Secrets.
type store struct {
	*workspaces
	workspace string
}

// name is that of the first Secret.
func (s *store) name() string { return "tfstate-" + s.workspace + "-" + s.suffix }

// labels are those that Terraform gives a new Secret or Lease.
func (s *store) labels() map[string]string {
	labels := map[string]string{stateLabel: "true", suffixLabel: s.suffix, workspaceLabel: s.workspace, managerLabel: "terraform"}
	maps.Copy(labels, s.extraLabels)
	return labels
}

// Location names the cluster by its server, since a context's name means something else in each kubeconfig.
func (s *store) Location() string {
	server := s.api.server
	u := url.URL{Scheme: backendType, Path: "/" + s.api.namespace + "/" + s.suffix}
	query := backend.WorkspaceQuery(s.workspace)
	if server.Scheme == "https" && server.Path == "" {
		u.Host = server.Host
	} else {
		query.Set("host", server.String())
	}
	u.RawQuery = query.Encode()
	return u.String()
}

var (
	errBeingWritten = errors.New("the state is being written")
	writerPauses    = backoff.Policy{Attempts: 5, First: 100 * time.Millisecond, Longest: time.Second}
)

// Read gives a writer a moment to finish, if it finds the pieces half written.
func (s *store) Read(ctx context.Context) (data []byte, err error) {
	mayPass := func(err error) bool { return errors.Is(err, errBeingWritten) }
	err = writerPauses.Do(ctx, mayPass, func() (err error) {
		data, err = s.read(ctx)
		if err != nil || data[0] != backend.SpoiledByte {
			return err
		}
		return errBeingWritten
	})
	if mayPass(err) && ctx.Err() == nil {
		return data, nil // Its writer has died, and these bytes say so.
	}
	return data, err
}

func (s *store) read(ctx context.Context) ([]byte, error) {
	_, data, err := s.fetch(ctx)
	if err == nil && len(data) == 0 {
		return nil, backend.ErrNoState
	}
	return data, err
}
