package cos

import (
	"context"
	"errors"
	"net/url"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	defaultSessionSeconds = 7200

	roleVariable    = "TENCENTCLOUD_ASSUME_ROLE_ARN"
	sessionVariable = "TENCENTCLOUD_ASSUME_ROLE_SESSION_NAME"
)

// role is one to assume. The zero value stands for none.
type role struct {
	arn        string
	session    string
	seconds    int
	policy     string
	externalID string
}

// namedRole returns that of the assume_role block, whose gaps the variables fill, or else that of the variables alone.
func namedRole(s *backend.Settings) role {
	isRecent := toolKnows(s, "profile") // It came with external_id, and with roles that only variables name.
	hasBlock := len(backend.NewSettings(s.Values()).Map("assume_role")) > 0
	inVariables := isRecent && s.Getenv(roleVariable) != "" && s.Getenv(sessionVariable) != ""
	if !hasBlock && !inVariables {
		return role{}
	}
	named := role{
		arn:     s.Text("assume_role.role_arn", roleVariable),
		session: s.Text("assume_role.session_name", sessionVariable),
		seconds: s.Int("assume_role.session_duration", defaultSessionSeconds, "TENCENTCLOUD_ASSUME_ROLE_SESSION_DURATION"),
		policy:  s.Text("assume_role.policy"),
	}
	if named.seconds == 0 {
		named.seconds = defaultSessionSeconds
	}
	if isRecent {
		named.externalID = s.Text("assume_role.external_id", "TENCENTCLOUD_ASSUME_ROLE_EXTERNAL_ID")
	}
	return named
}

func (r role) assume(ctx context.Context, services api, caller keys) (keys, error) {
	if r.arn == "" || r.session == "" {
		return keys{}, errors.New("assume_role needs both role_arn and session_name")
	}
	parameters := map[string]any{"RoleArn": r.arn, "RoleSessionName": r.session, "DurationSeconds": r.seconds}
	if r.policy != "" {
		parameters["Policy"] = url.QueryEscape(r.policy)
	}
	if r.externalID != "" {
		parameters["ExternalId"] = r.externalID
	}
	var answer struct {
		Credentials temporaryKeys
		ExpiredTime int64
	}
	err := services.call(ctx, caller, action{service: "sts", name: "AssumeRole", parameters: parameters}, &answer)
	if err != nil {
		return keys{}, err
	}
	return answer.Credentials.until(answer.ExpiredTime)
}
