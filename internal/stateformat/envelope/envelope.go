// Package envelope reads what OpenTofu leaves in the clear around a state that it encrypts.
package envelope

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// Envelope is all that can be known of an encrypted state without its key.
type Envelope struct {
	Serial uint64
	// Lineage is "" where OpenTofu recorded none, as for a saved plan.
	Lineage string
	// KeyProviders are the names under which the metadata of the keys is stored, such as key_provider.pbkdf2.main.
	KeyProviders []string
}

// Is reports whether data is JSON that is meant as an envelope, sound or not.
func Is(data []byte) bool {
	document, err := jsonspan.Parse(data)
	if err != nil || document.Field("version") != nil {
		return false
	}
	return document.Field("encrypted_data") != nil || document.Field("encryption_version") != nil
}

// Read fails for an envelope that no key could open. Its errors quote nothing from data.
func Read(data []byte) (*Envelope, error) {
	document, err := jsonspan.Parse(data)
	if err != nil {
		return nil, errors.New("it is not plain JSON in UTF-8")
	}
	if document.Field("encryption_version").Str() != "v0" {
		return nil, errors.New(`its "encryption_version" is not "v0", the only one that is known`)
	}
	ciphertext := document.Field("encrypted_data")
	if ciphertext.Str() == "" {
		return nil, errors.New(`it has no "encrypted_data"`)
	}
	if !isBase64(ciphertext) {
		return nil, errors.New(`its "encrypted_data" is not whole base64`)
	}

	envelope := &Envelope{Lineage: document.Field("lineage").Str()}
	if serial := document.Field("serial"); !serial.IsNull() {
		envelope.Serial, err = strconv.ParseUint(string(serial), 10, 64)
		if err != nil {
			return nil, errors.New(`its "serial" is not a whole number`)
		}
	}
	meta := document.Field("meta")
	if meta.Kind() != jsonspan.Object {
		return nil, errors.New(`it has no "meta", from which the key is derived`)
	}
	for name, metadata := range meta.Members() {
		if !isBase64(metadata) {
			return nil, fmt.Errorf(`the "meta" of %s is not whole base64`, name)
		}
		envelope.KeyProviders = append(envelope.KeyProviders, name)
	}
	slices.Sort(envelope.KeyProviders)
	return envelope, nil
}

func isBase64(value jsonspan.Value) bool {
	_, err := base64.StdEncoding.DecodeString(value.Str())
	return value.Kind() == jsonspan.String && err == nil
}
