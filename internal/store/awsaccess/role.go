package awsaccess

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// role is an assume_role or assume_role_with_web_identity block. It has no arn if there is none.
type role struct {
	arn, sessionName, policy   string
	duration                   time.Duration
	policyARNs                 []types.PolicyDescriptorType
	externalID, sourceIdentity string
	tags                       []types.Tag
	transitiveTagKeys          []string
	token                      stscreds.IdentityTokenRetriever
}

// readAssumed takes the block, or else the flat keys that came before it.
func (r *role) readAssumed(s *backend.Settings) (err error) {
	short := "assume_role."
	long := "assume_role."
	if s.Text(short+"role_arn") == "" {
		short = ""
		long = "assume_role_"
	}
	r.arn = s.Text(short + "role_arn")
	if r.arn == "" {
		return nil
	}
	r.sessionName = s.Text(short + "session_name")
	r.externalID = s.Text(short + "external_id")
	r.sourceIdentity = s.Text("assume_role.source_identity")
	r.transitiveTagKeys = s.List(long + "transitive_tag_keys")
	for key, value := range s.Map(long + "tags") {
		r.tags = append(r.tags, types.Tag{Key: &key, Value: &value})
	}
	if short == "" {
		r.duration = time.Duration(s.Int("assume_role_duration_seconds", 0)) * time.Second
	} else {
		r.duration, err = readDuration(s, long+"duration")
	}
	r.readPolicies(s, long)
	return err
}

func (r *role) readWebIdentity(s *backend.Settings) (err error) {
	const prefix = "assume_role_with_web_identity."
	given := overridesWebIdentity(s)
	for key := range s.Values() {
		given = given || strings.HasPrefix(key, prefix)
	}
	if !given {
		return nil // the SDK's chain handles a role that only variables name
	}
	r.arn = s.Text(prefix+"role_arn", "AWS_ROLE_ARN")
	r.sessionName = s.Text(prefix+"session_name", "AWS_ROLE_SESSION_NAME")
	r.readPolicies(s, prefix)
	token := s.Text(prefix + "web_identity_token")
	file := s.Text(prefix + "web_identity_token_file")
	if token == "" && file == "" {
		token = s.Getenv("AWS_WEB_IDENTITY_TOKEN")
		file = s.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")
	}
	if r.arn == "" || cmp.Or(token, file) == "" {
		return errors.New("assume_role_with_web_identity needs role_arn, and web_identity_token or web_identity_token_file")
	}
	r.token = literalToken(token)
	if token == "" {
		r.token = stscreds.IdentityTokenFile(filePath(s, file))
	}
	r.duration, err = readDuration(s, prefix+"duration")
	return err
}

func (r *role) readPolicies(s *backend.Settings, prefix string) {
	r.policy = strings.TrimSpace(s.Text(prefix + "policy"))
	for _, arn := range s.List(prefix + "policy_arns") {
		r.policyARNs = append(r.policyARNs, types.PolicyDescriptorType{Arn: &arn})
	}
}

type literalToken string

func (t literalToken) GetIdentityToken() ([]byte, error) { return []byte(t), nil }

// credentials returns the role's, got with those of cfg, or cfg's own if there is no role.
func (r role) credentials(cfg aws.Config) aws.CredentialsProvider {
	switch {
	case r.arn == "":
		return cfg.Credentials
	case r.token != nil:
		return aws.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(cfg), r.arn, r.token, func(o *stscreds.WebIdentityRoleOptions) {
			o.RoleSessionName = r.sessionName
			o.Duration = r.duration
			o.Policy = Optional(r.policy)
			o.PolicyARNs = r.policyARNs
		}))
	}
	return aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), r.arn, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = r.sessionName
		o.Duration = r.duration
		o.Policy = Optional(r.policy)
		o.PolicyARNs = r.policyARNs
		o.ExternalID = Optional(r.externalID)
		o.SourceIdentity = Optional(r.sourceIdentity)
		o.Tags = r.tags
		o.TransitiveTagKeys = r.transitiveTagKeys
	}))
}
