package gcs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const (
	storageScope  = "https://www.googleapis.com/auth/devstorage.read_write"
	platformScope = "https://www.googleapis.com/auth/cloud-platform"
	accountsPath  = "projects/-/serviceAccounts/"
	keySize       = 32

	defaultCredentials = "GOOGLE_APPLICATION_CREDENTIALS"
	projectVariable    = "GOOGLE_CLOUD_QUOTA_PROJECT"
)

// login finds tokens in Terraform's order: access_token, credentials, application default credentials.
type login struct {
	dir, accessToken, credentials string
	impersonate                   string
	delegates                     []string
	// project is billed for requests. Else it is ownProject, which the credentials name once they are found.
	project, ownProject string

	once   sync.Once
	source oauth2.TokenSource
	err    error
}

func newLogin(s *backend.Settings) *login {
	l := &login{
		dir:         s.Dir,
		accessToken: strings.TrimSpace(s.Text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN")),
		credentials: s.Text("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"),
		impersonate: s.Text("impersonate_service_account", "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
		delegates:   s.List("impersonate_service_account_delegates"),
		project:     s.Getenv(projectVariable),
	}
	if l.credentials == "" && s.Overrides(defaultCredentials) { // Google's library sees only the process's own.
		l.credentials = s.Getenv(defaultCredentials)
	}
	return l
}

// token returns a token that is still valid, and gives up when ctx does.
func (l *login) token(ctx context.Context, client *http.Client) (*oauth2.Token, error) {
	type answer struct {
		token *oauth2.Token
		err   error
	}
	// A token source keeps one context for life, and must outlast Ctrl-C in order to unlock.
	done := make(chan answer, 1)
	go func() {
		l.once.Do(func() { l.source, l.err = l.find(client) })
		if l.err != nil {
			done <- answer{nil, l.err}
			return
		}
		token, err := l.source.Token()
		done <- answer{token, loginFailure(err)}
	}()
	select {
	case <-ctx.Done():
		return nil, rest.Classify(ctx.Err())
	case a := <-done:
		return a.token, a.err
	}
}

func loginFailure(err error) error {
	if err == nil {
		return nil
	}
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case refused && refusal.Response.StatusCode >= http.StatusInternalServerError:
		err = &rest.StatusError{Status: refusal.Response.StatusCode, Detail: refusal.ErrorCode}
	case refused:
		err = fmt.Errorf("%w: %w", backend.ErrDenied, err)
	case strings.Contains(err.Error(), "cannot fetch token"): // oauth2/jwt turns a network error into text
		err = fmt.Errorf("%w: %w", backend.ErrUnreachable, err)
	}
	return fmt.Errorf("signing in to Google Cloud: %w", rest.Classify(err))
}

func (l *login) find(client *http.Client) (oauth2.TokenSource, error) {
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, client)
	source, err := l.ownIdentity(ctx)
	if err != nil || l.impersonate == "" {
		return source, err
	}
	return oauth2.ReuseTokenSource(nil, impersonation{l, client, source}), nil
}

func (l *login) ownIdentity(ctx context.Context) (oauth2.TokenSource, error) {
	if l.accessToken != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: l.accessToken}), nil
	}
	if l.credentials == "" {
		found, err := google.FindDefaultCredentials(ctx, platformScope)
		if err != nil {
			return nil, fmt.Errorf("%w: %w. Run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS", backend.ErrDenied, err)
		}
		return l.use(found), nil
	}
	content := []byte(l.credentials)
	if !json.Valid(content) {
		var err error
		content, err = rest.ReadSecretFile("credentials", l.dir, l.credentials)
		if err != nil {
			return nil, fmt.Errorf("credentials is not JSON, and %w", err)
		}
	}
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal(content, &file) != nil {
		return nil, errors.New("credentials does not hold a JSON key")
	}
	found, err := google.CredentialsFromJSONWithType(ctx, content, file.Type, platformScope)
	if err != nil {
		return nil, fmt.Errorf("reading credentials: %w", err)
	}
	return l.use(found), nil
}

func (l *login) use(found *google.Credentials) oauth2.TokenSource {
	var file struct {
		Project string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(found.JSON, &file) // A VM's own account has no file.
	l.ownProject = file.Project
	return found.TokenSource
}

// storageProject is known once there is a token. The caller's own project does not pass to an impersonated account.
func (l *login) storageProject() string {
	if l.impersonate != "" {
		return l.project
	}
	return cmp.Or(l.project, l.ownProject)
}

// setBilledProject names the project that pays for a request, which a requester-pays bucket needs.
func setBilledProject(request *http.Request, project string) {
	if project != "" {
		request.Header.Set("X-Goog-User-Project", project)
	}
}

// impersonation trades the caller's token for a service account's.
type impersonation struct {
	login  *login
	client *http.Client
	caller oauth2.TokenSource
}

func (i impersonation) Token() (*oauth2.Token, error) {
	own, err := i.caller.Token()
	if err != nil {
		return nil, err
	}
	ask := map[string][]string{"scope": {storageScope}}
	for _, delegate := range i.login.delegates {
		ask["delegates"] = append(ask["delegates"], accountsPath+strings.TrimPrefix(delegate, accountsPath))
	}
	body, _ := json.Marshal(ask) // Strings always marshal.
	address := "https://iamcredentials.googleapis.com/v1/" + accountsPath + url.PathEscape(i.login.impersonate) + ":generateAccessToken"
	request, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	own.SetAuthHeader(request)
	setBilledProject(request, cmp.Or(i.login.project, i.login.ownProject))
	var granted struct {
		AccessToken string
		ExpireTime  time.Time
	}
	answer, err := exchange(i.client, request)
	if rest.Status(err) == http.StatusNotFound { // the account, which must not be taken for the state
		return nil, fmt.Errorf("%w: there is no service account %q to impersonate", backend.ErrDenied, i.login.impersonate)
	}
	if err == nil {
		err = json.Unmarshal(answer.body, &granted)
	}
	if err != nil {
		return nil, fmt.Errorf("impersonating %q: %w", i.login.impersonate, err)
	}
	return &oauth2.Token{AccessToken: granted.AccessToken, Expiry: granted.ExpireTime}, nil
}

// keyHeaders reads encryption_key, which is a key or the path of one.
func keyHeaders(dir, setting string) (http.Header, error) {
	if setting == "" {
		return nil, nil
	}
	if content, err := rest.ReadSecretFile("encryption_key", dir, setting); err == nil {
		setting = string(content)
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(setting))
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("encryption_key must be %d bytes in base64, or a readable file that holds them", keySize)
	}
	sum := sha256.Sum256(key)
	return http.Header{
		"X-Goog-Encryption-Algorithm":  {"AES256"},
		"X-Goog-Encryption-Key":        {base64.StdEncoding.EncodeToString(key)},
		"X-Goog-Encryption-Key-Sha256": {base64.StdEncoding.EncodeToString(sum[:])},
	}, nil
}
