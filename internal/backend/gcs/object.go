package gcs

import (
	"net/http"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/rest"
)

// Object opens one object that is not a state, as Google's own client would: with application default
// credentials, or at emulatorHost with none. The backend's variables, such as its encryption key, do not apply.
func Object(bucketName, name, emulatorHost string) (backend.Store, error) {
	b := &bucket{
		name: bucketName, client: sync.OnceValue(rest.Clients(backend.NewSettings(nil))), login: &login{},
		keyHeaders: func() (http.Header, error) { return nil, nil },
	}
	if emulatorHost != "" {
		b.login.accessToken = "emulator"
		if !strings.Contains(emulatorHost, "://") {
			emulatorHost = "http://" + emulatorHost
		}
	}
	var err error
	b.endpoint, err = parseEndpoint(emulatorHost)
	return &store{bucket: b, location: "gs://" + bucketName + "/" + name, state: name, lock: name + lockSuffix}, err
}
