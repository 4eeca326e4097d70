package op

import (
	"encoding/base64"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
)

// formula returns the values that a provider would store beside the edited attributes, or nil if it cannot tell.
type formula func(attributes jsonspan.Value, edited []string) map[string]string

// formulas follow hashicorp/random.
var formulas = map[string]formula{
	"random_password": passwordHash,
	"random_string":   resultAsID,
	"random_integer":  resultAsID,
	"random_uuid":     uuidAsBoth,
	"random_uuid4":    uuidAsBoth,
	"random_uuid7":    uuidAsBoth,
	"random_id":       idSpellings,
	"random_bytes":    byteSpellings,
}

// derives reports that an attribute is another form of source.
func derives(resourceType, name, source string) bool {
	group := typefacts.Of(resourceType).Forms
	// A password can be hashed anew, and stay what it is.
	return source != "bcrypt_hash" && slices.Contains(group, name) && slices.Contains(group, source)
}

func passwordHash(attributes jsonspan.Value, edited []string) map[string]string {
	const longestHashed = 72 // bcrypt takes no more, so the provider cuts the rest off
	password := []byte(attributes.Key("result").Scalar())
	if !slices.Contains(edited, "result") || len(password) == 0 {
		return nil
	}
	password = password[:min(len(password), longestHashed)]
	if bcrypt.CompareHashAndPassword([]byte(attributes.Key("bcrypt_hash").Scalar()), password) == nil {
		return nil
	}
	hash, err := bcrypt.GenerateFromPassword(password, bcrypt.DefaultCost)
	if err != nil {
		return nil
	}
	return map[string]string{"bcrypt_hash": string(hash)}
}

func resultAsID(attributes jsonspan.Value, edited []string) map[string]string {
	result := attributes.Key("result").Scalar()
	// Early versions of the provider kept a random_string's result out of its ID.
	if !slices.Contains(edited, "result") || result == "" || attributes.Key("id").Scalar() == "none" {
		return nil
	}
	return map[string]string{"id": result}
}

func uuidAsBoth(attributes jsonspan.Value, edited []string) map[string]string {
	for _, name := range []string{"result", "id"} {
		if uuid := attributes.Key(name).Scalar(); slices.Contains(edited, name) && uuid != "" {
			return map[string]string{"result": uuid, "id": uuid}
		}
	}
	return nil
}

func idSpellings(attributes jsonspan.Value, edited []string) map[string]string {
	prefix := attributes.Key("prefix").Scalar()
	spelt := func(name string) string { return strings.TrimPrefix(attributes.Key(name).Scalar(), prefix) }
	var data []byte
	var err error
	switch {
	case slices.Contains(edited, "hex"):
		data, err = hex.DecodeString(spelt("hex"))
	case slices.Contains(edited, "b64_std"):
		data, err = base64.StdEncoding.DecodeString(spelt("b64_std"))
	case slices.Contains(edited, "b64_url"):
		data, err = base64.RawURLEncoding.DecodeString(spelt("b64_url"))
	case slices.Contains(edited, "id"), slices.Contains(edited, "prefix"):
		data, err = base64.RawURLEncoding.DecodeString(attributes.Key("id").Scalar())
	}
	if err != nil || len(data) == 0 {
		return nil
	}
	id := base64.RawURLEncoding.EncodeToString(data)
	return map[string]string{
		"id":      id,
		"b64_url": prefix + id,
		"b64_std": prefix + base64.StdEncoding.EncodeToString(data),
		"hex":     prefix + hex.EncodeToString(data),
		"dec":     prefix + new(big.Int).SetBytes(data).String(),
	}
}

func byteSpellings(attributes jsonspan.Value, edited []string) map[string]string {
	var data []byte
	var err error
	switch {
	case slices.Contains(edited, "base64"):
		data, err = base64.StdEncoding.DecodeString(attributes.Key("base64").Scalar())
	case slices.Contains(edited, "hex"):
		data, err = hex.DecodeString(attributes.Key("hex").Scalar())
	}
	if err != nil || len(data) == 0 {
		return nil
	}
	return map[string]string{"base64": base64.StdEncoding.EncodeToString(data), "hex": hex.EncodeToString(data)}
}
