package awsaccess

import (
	"cmp"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// readIdentity tells the SDK's loader whose credentials to start from. The order is the SDK's own: the block's keys,
// the block's profile, keys in the environment, a web identity in the environment, and the environment's profile.
func readIdentity(s *backend.Settings, quirks Quirks) ([]func(*config.LoadOptions) error, error) {
	keys := aws.Credentials{AccessKeyID: s.Text("access_key"), SecretAccessKey: s.Text("secret_key"), SessionToken: s.Text("token")}
	if (keys.AccessKeyID == "") != (keys.SecretAccessKey == "") {
		return nil, errors.New("access_key and secret_key must be given together")
	}
	profile := s.Text("profile")
	if profile != "" && !keys.HasKeys() && environmentKeys(s).HasKeys() && quirks.KeysOutrankProfile != nil && quirks.KeysOutrankProfile() {
		profile = ""
	}
	if !keys.HasKeys() && profile == "" {
		keys = *environmentKeys(s)
	}
	// The loader passes over the process's own keys and profile only when it is given a profile.
	keysUnset := !keys.HasKeys() && s.Overrides("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY") && !overridesWebIdentity(s)
	if keysUnset || s.Overrides("AWS_PROFILE", "AWS_DEFAULT_PROFILE") {
		profile = cmp.Or(profile, s.Getenv("AWS_PROFILE", "AWS_DEFAULT_PROFILE"), config.DefaultSharedConfigProfile)
	}
	options := []func(*config.LoadOptions) error{config.WithSharedConfigProfile(profile)}
	if keys.HasKeys() {
		options = append(options, config.WithCredentialsProvider(credentials.StaticCredentialsProvider{Value: keys}))
	}
	return options, nil
}

func environmentKeys(s *backend.Settings) *aws.Credentials {
	return &aws.Credentials{
		AccessKeyID:     s.Getenv("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"),
		SecretAccessKey: s.Getenv("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"),
		SessionToken:    s.Getenv("AWS_SESSION_TOKEN"),
	}
}

// overridesWebIdentity reports whether the backend signs in with a web identity that the SDK's loader would not find.
func overridesWebIdentity(s *backend.Settings) bool {
	outranked := s.Text("access_key") != "" || s.Text("profile") != "" || environmentKeys(s).HasKeys()
	if outranked || s.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") == "" {
		return false
	}
	return s.Overrides("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ACCESS_KEY_ID", "AWS_PROFILE")
}
