package sealed_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// encoder stands in for OpenTofu, and keeps every byte, so that the suite can compare them.
type encoder struct {
	// spoil, unless nil, changes a state as it is encrypted.
	spoil func([]byte) []byte
}

type encoded struct {
	Serial  uint64            `json:"serial"`
	Lineage string            `json:"lineage"`
	Meta    map[string]string `json:"meta"`
	Data    []byte            `json:"encrypted_data"`
	Version string            `json:"encryption_version"`
}

func (e encoder) Encrypt(_ context.Context, data []byte) ([]byte, error) {
	if e.spoil != nil {
		data = e.spoil(data)
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, err
	}
	data, err = sealed.WithSerial(state, state.Serial()+1)
	if err != nil {
		return nil, err
	}
	return json.Marshal(encoded{Serial: state.Serial() + 1, Lineage: state.Lineage(), Meta: map[string]string{}, Data: data, Version: "v0"})
}

func (encoder) Decrypt(_ context.Context, stored []byte) ([]byte, error) {
	var envelope encoded
	err := json.Unmarshal(stored, &envelope)
	return envelope.Data, err
}

func (encoder) KeyProviders() []tfrun.KeyProvider { return nil }

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		path := filepath.Join(t.TempDir(), "terraform.tfstate")
		return backendtest.Subject{
			Open:   func() backend.Store { return sealed.Wrap(local.New(path), sealed.NewKeys(encoder{})) },
			Tamper: func(data []byte) { backendtest.Must(t, os.WriteFile(path, data, 0o600)) },
		}
	})
}

func TestWhatDoesNotComeBackIsNotStored(t *testing.T) {
	t.Parallel()
	const state = `{"version":4,"serial":5,"lineage":"ours","outputs":{"o":{"value":"kept","type":"string"}},"resources":[]}`
	for _, test := range []struct{ from, to, want string }{
		{"kept", "lost", "output o"},
		{"ours", "other", `lineage "ours"`},
		{`"serial":4`, `"serial":5`, "serial 5"},
	} {
		cipher := encoder{spoil: func(data []byte) []byte { return bytes.Replace(data, []byte(test.from), []byte(test.to), 1) }}
		native := local.New(filepath.Join(t.TempDir(), "terraform.tfstate"))
		session := backendtest.Lock(t, sealed.Wrap(native, sealed.NewKeys(cipher)))
		err := session.Write(t.Context(), []byte(state))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %s changed, the write gave %v", test.from, err)
		}
		if _, err := session.Read(t.Context()); !errors.Is(err, backend.ErrNoState) {
			t.Errorf("with %s changed, reading gave %v", test.from, err)
		}
	}
}
