package hcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var errNoWorkspace = errors.New("there is no such workspace, or the token may not see it")

// store is one workspace.
type store struct {
	organization *organization
	api          *api
	name         string
	location     string
	// isUnchosen marks the default workspace of a block that has none.
	isUnchosen bool
	// seen is the workspace as it was last read, or nil.
	seen atomic.Pointer[workspace]
}

func (s *store) Location() string { return s.location }

func (s *store) workspace(ctx context.Context) (workspace, error) {
	if s.isUnchosen {
		err := errors.New("a backend that chooses its workspaces by tags or by a prefix has no default workspace")
		return workspace{}, hint.With(err, "Name one with %s.", hint.Workspace)
	}
	var answer document[workspace]
	err := s.api.get(ctx, s.organization.path("workspaces/"+s.name), nil, &answer)
	if isNotFound(err) {
		err = s.organization.checkVisible(ctx)
		if err == nil {
			err = fmt.Errorf("%w: %w", backend.ErrNoContainer, errNoWorkspace)
		}
	}
	if err == nil && answer.Data.ID == "" {
		err = errors.New("the server's answer is not a workspace")
	}
	if err != nil {
		return workspace{}, fmt.Errorf("%s: %w", s.location, err)
	}
	s.seen.Store(&answer.Data)
	return answer.Data, nil
}

// isYetToBeCreated reports a missing workspace that was named as a destination. Anywhere else that is a mistake.
func (s *store) isYetToBeCreated(err error) bool {
	return s.organization.settings.MayCreate && errors.Is(err, errNoWorkspace)
}

func (s *store) Read(ctx context.Context) ([]byte, error) {
	w, err := s.workspace(ctx)
	if s.isYetToBeCreated(err) {
		return nil, backend.ErrNoState
	}
	if err != nil {
		return nil, err
	}
	current, err := s.current(ctx, w)
	if err != nil {
		return nil, err
	}
	return s.download(ctx, current)
}

// current returns a version with no ID if the workspace has never had a state.
func (s *store) current(ctx context.Context, w workspace) (stateVersion, error) {
	var answer document[stateVersion]
	err := s.api.get(ctx, w.path("current-state-version"), nil, &answer)
	mayBeHidden := isRefused(w.Attributes.Permissions.ReadStates) || w.Relationships.Current.Data.ID != ""
	switch {
	case isNotFound(err) && !mayBeHidden:
		return stateVersion{}, nil
	case err != nil:
		return stateVersion{}, fmt.Errorf("reading %s: %w", s.location, deniedIfHidden(err))
	case answer.Data.ID == "":
		return stateVersion{}, fmt.Errorf("reading %s: the server's answer is not a state version", s.location)
	}
	return answer.Data, nil
}

func (s *store) download(ctx context.Context, version stateVersion) ([]byte, error) {
	if version.ID == "" {
		return nil, backend.ErrNoState
	}
	if version.Attributes.DownloadURL == "" {
		return nil, fmt.Errorf("reading %s: the server offers no content for version %s", s.location, version.ID)
	}
	data, err := s.api.transfer(ctx, http.MethodGet, version.Attributes.DownloadURL, nil)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.location, deniedIfHidden(err))
	}
	if len(data) == 0 {
		return nil, fmt.Errorf("reading %s: the server sent nothing for version %s", s.location, version.ID)
	}
	return data, nil
}

// Versions implements backend.VersionKeeper.
func (s *store) Versions(ctx context.Context) ([]backend.Version, error) {
	w, err := s.workspace(ctx)
	if s.isYetToBeCreated(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	current, err := s.current(ctx, w)
	if err != nil {
		return nil, err
	}
	filter := url.Values{"filter[organization][name]": {s.organization.name}, "filter[workspace][name]": {s.name}}
	all, err := list[stateVersion](ctx, s.api, "state-versions", filter)
	if err != nil {
		return nil, fmt.Errorf("listing the versions of %s: %w", s.location, deniedIfHidden(err))
	}
	var versions []backend.Version
	listed := map[string]bool{} // A write meanwhile pushes a version on to the next page.
	for _, v := range all {
		hasContent := v.Attributes.Status == "" || v.Attributes.Status == "finalized"
		if hasContent && !listed[v.ID] {
			versions = append(versions, backend.Version{ID: v.ID, Time: v.Attributes.CreatedAt, Size: v.Attributes.Size, Current: v.ID == current.ID})
		}
		listed[v.ID] = true
	}
	return versions, nil
}

// ReadVersion implements backend.VersionKeeper.
func (s *store) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	if checkName("version", id) != nil {
		return nil, backend.ErrNoVersion
	}
	w, err := s.workspace(ctx)
	if err != nil {
		return nil, err
	}
	var answer document[stateVersion]
	err = s.api.get(ctx, "state-versions/"+id, nil, &answer)
	// The server finds any workspace's version by its ID.
	isAnothers := err == nil && answer.Data.Relationships.Workspace.Data.ID != w.ID
	if isNotFound(err) || isAnothers {
		return nil, fmt.Errorf("%w of %s", backend.ErrNoVersion, s.location)
	}
	if err != nil {
		return nil, err
	}
	return s.download(ctx, answer.Data)
}
