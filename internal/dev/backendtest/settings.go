package backendtest

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// BlockSettings are a root module's, from JSON. The zero Tool is one that is not installed.
func BlockSettings(t *testing.T, block string, tool backend.Tool) *backend.Settings {
	t.Helper()
	var config map[string]json.RawMessage
	Must(t, json.Unmarshal([]byte(block), &config))
	s := backend.NewSettings(config)
	s.FindTool = func() (backend.Tool, error) {
		if tool == (backend.Tool{}) {
			return tool, errors.New("nothing is installed")
		}
		return tool, nil
	}
	s.Reader = s.FindTool
	return s
}

// Location names the default workspace's state, and makes no request.
func Location(driver backend.Driver, s *backend.Settings) (string, error) {
	workspaces, err := driver.Open(s)
	if err == nil {
		err = s.Err(driver.Type)
	}
	if err != nil {
		return "", err
	}
	store, err := workspaces.Store(backend.DefaultWorkspace)
	if err != nil {
		return "", err
	}
	return store.Location(), nil
}
