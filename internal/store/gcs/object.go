package gcs

import (
	"net/http"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// Object opens one object that is not a state, as Google's own client would: with application default
// credentials, or at emulatorHost with none. The backend's variables, such as its encryption key, do not apply.
func Object(bucketName, name, emulatorHost string) (backend.Store, error) {
	none := backend.NewSettings(nil)
	b := &bucket{
		name: bucketName, client: sync.OnceValue(rest.Clients(none)), login: &login{project: none.Getenv(projectVariable)},
		keyHeaders: func() (http.Header, error) { return nil, nil },
	}
	err := b.setEndpoint("", emulatorHost)
	return &store{bucket: b, location: "gs://" + bucketName + "/" + name, state: name, lock: name + lockSuffix}, err
}
