package locate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/local"
)

// ErrUnsupported means that a state is kept in a backend that cannot be reached.
var ErrUnsupported = errors.New("not supported")

// settings are a backend's arguments. They may hold credentials.
type settings map[string]json.RawMessage

func (s settings) text(key string) string {
	var text string
	_ = json.Unmarshal(s[key], &text) // unset and null are both ""
	return text
}

// kind is one type of backend.
type kind struct {
	// open reaches the backend of the root module in dir.
	open func(dir string, config settings) (backend.Workspaces, error)
	// schemes are those of the URLs that openURL takes.
	schemes []string
	openURL func(Options) (Target, error)
}

const localType = "local"

// kinds holds every supported backend, by the type in its block.
var kinds = map[string]kind{
	localType: {open: func(dir string, config settings) (backend.Workspaces, error) { return localPaths(dir, config), nil }},
}

func localPaths(dir string, config settings) local.Workspaces {
	return local.Workspaces{
		Path: within(dir, cmp.Or(config.text("path"), local.DefaultPath)),
		Dir:  within(dir, cmp.Or(config.text("workspace_dir"), local.DefaultWorkspaceDir)),
	}
}

const pullAdvice = "To look at the state, pipe `terraform state pull` into this command with --state -"

func kindOf(backendType string) (kind, error) {
	k, ok := kinds[backendType]
	if !ok {
		return k, fmt.Errorf("the %q backend is %w. %s", backendType, ErrUnsupported, pullAdvice)
	}
	return k, nil
}

var urlScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+)://`)

func isURL(location string) bool { return urlScheme.MatchString(location) }

func openURL(opts Options) (Target, error) {
	scheme := strings.ToLower(urlScheme.FindStringSubmatch(opts.State)[1])
	for _, k := range kinds {
		for _, s := range k.schemes {
			if s == scheme {
				return k.openURL(opts)
			}
		}
	}
	// The rest of the URL may hold credentials.
	return Target{}, fmt.Errorf("%s:// locations are %w. %s", scheme, ErrUnsupported, pullAdvice)
}
