package cos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	instanceRoles = "http://metadata.tencentyun.com/latest/meta-data/cam/security-credentials/"
	// metadataLimit is short, since the service is on the machine itself or not there at all.
	metadataLimit = 2 * time.Second
	// renewalMargin keeps temporary keys from expiring while a request is on its way.
	renewalMargin = time.Minute
)

// keys sign requests.
type keys struct {
	id     string
	secret string
	token  string
	// expires is zero unless we can renew them.
	expires time.Time
}

// temporaryKeys are keys as STS and the instance's metadata give them.
type temporaryKeys struct {
	ID     string `json:"TmpSecretId"`
	Secret string `json:"TmpSecretKey"`
	Token  string
}

func (t temporaryKeys) until(unixTime int64) (keys, error) {
	if t.ID == "" || t.Secret == "" {
		return keys{}, errors.New("the answer holds no keys")
	}
	return keys{id: t.ID, secret: t.Secret, token: t.Token, expires: time.Unix(unixTime, 0)}, nil
}

// loginError is a failure to get keys, so the request that needed them was never sent.
type loginError struct{ cause error }

func (e *loginError) Error() string { return "signing in to Tencent Cloud: " + e.cause.Error() }
func (e *loginError) Unwrap() error { return e.cause }

// login finds keys in Terraform's order: the instance's role, the settings, the profile. With them it assumes a role, if one is named.
type login struct {
	api          api
	instanceRole string
	given        keys
	profile      *cliProfile // nil where the tool reads none
	role         role

	mu      sync.Mutex
	current keys
}

func newLogin(s *backend.Settings, services api) *login {
	return &login{
		api:          services,
		instanceRole: laterSetting(s, "cam_role_name", "TENCENTCLOUD_CAM_ROLE_NAME"),
		given: keys{
			id:     s.Text("secret_id", "TENCENTCLOUD_SECRET_ID"),
			secret: s.Text("secret_key", "TENCENTCLOUD_SECRET_KEY"),
			token:  s.Text("security_token", "TENCENTCLOUD_SECURITY_TOKEN"),
		},
		profile: namedProfile(s),
		role:    namedRole(s),
	}
}

// keys renews temporary ones, since a lock may be held for longer than they last.
func (l *login) keys(ctx context.Context) (keys, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	expiring := !l.current.expires.IsZero() && time.Until(l.current.expires) < renewalMargin
	if l.current.id != "" && !expiring {
		return l.current, nil
	}
	found, err := l.find(ctx)
	if err != nil {
		return keys{}, &loginError{err}
	}
	l.current = found
	return found, nil
}

func (l *login) find(ctx context.Context) (own keys, err error) {
	own = l.given
	wanted := l.role
	if own == (keys{}) && l.profile != nil {
		var profileRole role
		own, profileRole, err = l.profile.read()
		if err != nil {
			return keys{}, err
		}
		if wanted == (role{}) {
			wanted = profileRole
		}
	}
	if l.instanceRole != "" {
		own, err = l.instanceKeys(ctx)
		if err != nil {
			return keys{}, fmt.Errorf("asking this instance for the keys of role %q: %w", l.instanceRole, err)
		}
	}
	if own.id == "" || own.secret == "" {
		return keys{}, fmt.Errorf("%w: no keys were found. Set TENCENTCLOUD_SECRET_ID and TENCENTCLOUD_SECRET_KEY", backend.ErrDenied)
	}
	if wanted == (role{}) {
		return own, nil
	}
	assumed, err := wanted.assume(ctx, l.api, own)
	if err != nil {
		return keys{}, fmt.Errorf("assuming role %q: %w", wanted.arn, err)
	}
	return assumed, nil
}

func (l *login) instanceKeys(ctx context.Context) (keys, error) {
	ctx, cancel := context.WithTimeout(ctx, metadataLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, instanceRoles+url.PathEscape(l.instanceRole), nil)
	if err != nil {
		return keys{}, err
	}
	body, err := exchange(l.api.client().Transport, request)
	if failure, ok := errors.AsType[*serviceError](err); ok && failure.status == http.StatusNotFound {
		return keys{}, fmt.Errorf("%w: it has no such role", backend.ErrDenied)
	}
	if err != nil {
		return keys{}, err
	}
	var answer struct {
		temporaryKeys
		ExpiredTime int64
	}
	if json.Unmarshal(body, &answer) != nil {
		return keys{}, errors.New("the answer is unreadable")
	}
	return answer.until(answer.ExpiredTime)
}
