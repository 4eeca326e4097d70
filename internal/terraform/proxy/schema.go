package proxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// schema is what a build of a provider says about itself. A cache file holds one.
type schema struct {
	Protocol             int
	Provider, Identities plugin.Message
	HasIdentities        bool
}

func loadSchema(ctx context.Context, file string, from *pool) (*schema, error) {
	if cached := readSchema(file); cached != nil {
		return cached, nil
	}
	fetched, err := fetchSchema(ctx, from)
	if err == nil {
		storeSchema(file, fetched)
	}
	return fetched, err
}

// readSchema is nil for a file that is missing or damaged. The file ends in a checksum.
func readSchema(file string) *schema {
	data, _ := os.ReadFile(file)
	end := len(data) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	cached := &schema{}
	if gob.NewDecoder(bytes.NewReader(data[:end])).Decode(cached) != nil {
		return nil
	}
	return cached
}

// storeSchema may fail, and the next command then asks the provider again.
func storeSchema(file string, s *schema) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(s) == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = disk.Replace(file, binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())), 0o600)
	}
}

func fetchSchema(ctx context.Context, from *pool) (*schema, error) {
	from.mu.Lock()
	first := from.add()
	from.mu.Unlock()
	provider, err := first.call(ctx, plugin.GetSchema, nil)
	if err != nil {
		return nil, err
	}
	identities, err := first.call(ctx, plugin.GetIdentitySchemas, nil)
	if err != nil && !isUnimplemented(err) {
		return nil, err
	}
	if objection := cmp.Or(plugin.GetSchema.Objection(provider), plugin.GetIdentitySchemas.Objection(identities)); objection != nil {
		return nil, objection
	}
	return &schema{Protocol: first.started.Load().Protocol, Provider: provider, Identities: identities, HasIdentities: err == nil}, nil
}

func isUnimplemented(err error) bool { return status.Code(err) == codes.Unimplemented }

// isOptional reports a provider that works without having been asked for its schema.
func (s *schema) isOptional() bool {
	const capabilitiesField, optionalField = 6, 2
	return s.Provider.Get(capabilitiesField).Number(optionalField) != 0
}

// readsSecret reports a data source with a sensitive attribute. It may give a token, which can expire before the next run.
func (s *schema) readsSecret(method *plugin.Method, request plugin.Message) bool {
	const typeField, key, value, block, attributes, sensitive = 1, 1, 2, 2, 2, 7
	if method != plugin.ReadDataSource {
		return false
	}
	for entry := range s.Provider.All(plugin.DataSourceSchemas) {
		if !bytes.Equal(entry.Get(key), request.Get(typeField)) {
			continue
		}
		for attribute := range entry.Get(value).Get(block).All(attributes) {
			if attribute.Number(sensitive) != 0 {
				return true
			}
		}
	}
	return false
}

func (s *schema) provider(serves func(typeName []byte) bool) plugin.Message {
	return trimmed(s.Provider, serves, plugin.ResourceSchemas, plugin.DataSourceSchemas, plugin.EphemeralSchemas, plugin.ListSchemas, plugin.ActionSchemas)
}

func (s *schema) identities(serves func(typeName []byte) bool) plugin.Message {
	return trimmed(s.Identities, serves, plugin.IdentitySchemas)
}

// trimmed drops the other types from the fields that map a type's name to its schema.
func trimmed(response plugin.Message, serves func(typeName []byte) bool, maps ...protowire.Number) (kept plugin.Message) {
	const keyField = 1
	for field := range response.Fields() {
		if !slices.Contains(maps, field.Number) || serves(field.Value.Get(keyField)) {
			kept = append(kept, field.Whole...)
		}
	}
	return kept
}

// Words are the names that occur in some texts.
type Words map[string]bool

// Add takes each word that could name a type. A word too many only costs a schema.
func (w Words) Add(text []byte) {
	const longest = 200
	isBreak := func(r rune) bool {
		isLetter := ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z')
		isDigit := '0' <= r && r <= '9'
		return !isLetter && !isDigit && r != '_' && r != '-'
	}
	for word := range bytes.FieldsFuncSeq(text, isBreak) {
		if len(word) <= longest && !w[string(word)] {
			w[string(word)] = true
		}
	}
}
