package s3

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// This file has what differs up to Terraform 1.5, whose backend was built on the first AWS SDK.

var (
	// laterSettings came with Terraform 1.6 or after, and are in every OpenTofu.
	laterSettings = []string{
		"use_path_style", "use_lockfile", "endpoints", "assume_role", "assume_role_with_web_identity",
		"allowed_account_ids", "skip_requesting_account_id", "skip_s3_checksum",
	}
	// earlyRecord is in every record that init writes, and hardly ever all in a block.
	earlyRecord = []string{"external_id", "iam_endpoint", "session_name", "sse_customer_key", "sts_endpoint", "token"}
)

// usesFirstSDK asks the settings and then the tool. With an error, its answer is the likelier one.
func usesFirstSDK(s *backend.Settings) (bool, error) {
	if s.FindTool == nil || slices.ContainsFunc(laterSettings, func(key string) bool { return s.Names(key) }) {
		return false, nil
	}
	recordedByEarly := s.Names(earlyRecord...)
	tool, err := s.Tool()
	switch {
	case err != nil && recordedByEarly:
		return true, nil
	case err != nil:
		return false, err
	case tool.AtLeast("1.6.0") && recordedByEarly:
		return false, hint.With(fmt.Errorf("%s is in use, but Terraform 1.5 or earlier initialised the directory", tool), "Name that one with %s.", hint.Terraform)
	}
	return !tool.AtLeast("1.6.0"), nil
}

func quirksOf(s *backend.Settings) awsaccess.Quirks {
	return awsaccess.Quirks{
		IgnoresEndpointURLs: func() bool {
			early, _ := usesFirstSDK(s) // In doubt, the endpoint that the user set is the safer one.
			return early
		},
		KeysOutrankProfile: func() bool { return keysOutrankProfile(s) },
	}
}

// defaultObject is where the default workspace's state is. Those of the others have clean keys in every version.
type defaultObject struct {
	key string
	// otherKey, unless it is "", is where other versions of Terraform keep the state of the same settings.
	otherKey, otherKeyOwner string
}

// readDefaultObject settles a key such as "./app" or "a//b". The first SDK cleans it, and later ones send it as it is.
func readDefaultObject(s *backend.Settings, key string) (defaultObject, error) {
	const early, later = "Terraform 1.5 and earlier", "OpenTofu and Terraform 1.6 and later"
	cleaned := path.Clean(key)
	escapes := cleaned == "." || strings.HasPrefix(cleaned+"/", "../")
	plain := cleaned == key && !escapes
	if plain || s.FindTool == nil {
		return defaultObject{key: key}, nil
	}
	cleans, err := usesFirstSDK(s)
	switch {
	case err != nil:
		return defaultObject{}, hint.With(fmt.Errorf("cannot tell which object the key %q means, since %s read it as %q: %w", key, early, cleaned, err), "Or name the object with %s.", hint.State)
	case !cleans && escapes:
		return defaultObject{key: key}, nil
	case !cleans:
		return defaultObject{key: key, otherKey: cleaned, otherKeyOwner: early}, nil
	case escapes:
		return defaultObject{}, hint.With(fmt.Errorf("under %s the key %q leads out of the bucket", early, key), "Name the object with %s.", hint.State)
	}
	return defaultObject{key: cleaned, otherKey: key, otherKeyOwner: later}, nil
}

// keysOutrankProfile reports whether keys in the environment beat the block's profile, as they did by default until 1.7.
func keysOutrankProfile(s *backend.Settings) bool {
	tool, err := s.Tool()
	if err != nil {
		early, _ := usesFirstSDK(s) // The likelier answer will do: a wrong identity is refused or reaches the same object.
		return early
	}
	return !tool.AtLeast("1.7.0") && !s.Has("use_legacy_workflow")
}
