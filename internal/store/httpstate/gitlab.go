package httpstate

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// This file has what differs where GitLab keeps the state.

var gitLabPath = lazy.Regexp(`/api/v4/projects/[^/]+/terraform/state/[^/]+/?$`)

func (s *store) onGitLab() bool { return gitLabPath().MatchString(s.update.url.EscapedPath()) }

// GitLabLocking returns the settings that lock the state at address, or nil if GitLab does not keep it.
func GitLabLocking(address string) url.Values {
	if !gitLabPath().MatchString(address) {
		return nil
	}
	lock := strings.TrimSuffix(address, "/") + "/lock"
	return url.Values{"lock_address": {lock}, "lock_method": {http.MethodPost}, "unlock_address": {lock}, "unlock_method": {http.MethodDelete}}
}

// Admit implements backend.WriteChecker. GitLab files a state under its serial, and serves the highest that it has.
func (s *store) Admit(stored, next []byte) error {
	if !s.onGitLab() {
		return nil
	}
	var before, after struct{ Serial *uint64 }
	_ = json.Unmarshal(stored, &before) // What does not parse has no serial.
	_ = json.Unmarshal(next, &after)
	if before.Serial == nil || after.Serial == nil || *after.Serial > *before.Serial {
		return nil
	}
	return fmt.Errorf("GitLab serves the version with the highest serial, so serial %d cannot replace %d. "+
		"If this is a copy, first raise the serial of its source, by running this there: tfsurgeon bump --to %d", *after.Serial, *before.Serial, *before.Serial+1)
}

// holder reads a refusal's lock info. GitLab keeps only who locked and when, and fills in the rest from the asker's own request.
func (s *store) holder(body []byte) *backend.LockInfo {
	info := backend.ParseLockInfo(body)
	if info == nil || !s.onGitLab() {
		return info
	}
	return &backend.LockInfo{ID: info.ID, Who: info.Who, Created: info.Created}
}

// Unregistered implements backend.Registrar.
func (s *store) Unregistered(ctx context.Context) bool {
	if !s.onGitLab() {
		return false
	}
	a, err := s.send(ctx, endpoint{http.MethodGet, s.update.url}, nil)
	return err == nil && a.status == http.StatusNotFound // An entry with no state yet gives 204.
}
