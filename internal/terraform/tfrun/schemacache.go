package tfrun

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// A cache file holds one provider: a line of JSON that gives each type's span
// in the rest of the file, then the types' schemas end to end.
const cacheExt = ".v1"

type span struct {
	Offset int64 `json:"o"`
	Length int64 `json:"n"`
}

type schemaKey struct {
	source string
	mode   tfjson.ResourceMode
	name   string
}

// listsEntry holds the schemas of all the provider's list blocks.
const listsEntry = "lists"

// identitiesEntry holds the schemas of all the provider's identities, or null if the tool ignores identities.
const identitiesEntry = "identities"

func indexKey(mode tfjson.ResourceMode, name string) string { return string(mode) + "." + name }

// cacheFile depends on the tool too, since each version reports other details.
func cacheFile(home string, p Provider, tool string) string {
	return filepath.Join(home, "schemas", digest(shortSource(p.Source), p.Version, identity(p.executable)), digest(identity(tool))+cacheExt)
}

// identity tells builds apart without reading hundreds of megabytes.
func identity(executable string) string {
	info, err := os.Stat(executable)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

// siblingCacheFile returns another tool's file for the same provider, or "".
func siblingCacheFile(file string) string {
	entries, _ := os.ReadDir(filepath.Dir(file))
	for _, e := range entries {
		if filepath.Ext(e.Name()) == cacheExt {
			return filepath.Join(filepath.Dir(file), e.Name())
		}
	}
	return ""
}

func readSchema(file string, key schemaKey) (*tfjson.Schema, error) {
	schema, found, err := readEntry[*tfjson.Schema](file, indexKey(key.mode, key.name))
	if err == nil && !found {
		err = &TypeNotFoundError{Source: key.source, Type: key.name, Mode: key.mode}
	}
	return schema, err
}

func readLists(file string) (map[string]*tfjson.Schema, error) {
	return readRequired[map[string]*tfjson.Schema](file, listsEntry)
}

func readIdentities(file string) (Identities, error) {
	return readRequired[Identities](file, identitiesEntry)
}

// readRequired treats a file that an earlier release wrote without the entry as a missing one.
func readRequired[T any](file, name string) (T, error) {
	entry, found, err := readEntry[T](file, name)
	if !found {
		err = ErrNotCached
	}
	return entry, err
}

// readEntry treats a damaged file as a missing one.
func readEntry[T any](file, name string) (entry T, found bool, err error) {
	f, err := os.Open(file)
	if err != nil {
		return entry, false, ErrNotCached
	}
	defer func() { _ = f.Close() }()
	var index map[string]span
	header, err := bufio.NewReader(f).ReadBytes('\n')
	if err != nil || json.Unmarshal(header, &index) != nil {
		return entry, false, ErrNotCached
	}
	at, found := index[name]
	if found && json.NewDecoder(io.NewSectionReader(f, int64(len(header))+at.Offset, at.Length)).Decode(&entry) != nil {
		var none T
		return none, false, ErrNotCached
	}
	return entry, found, nil
}

func writeSchemas(file string, provider *tfjson.ProviderSchema, identities Identities) error {
	index := map[string]span{}
	var body bytes.Buffer
	entries := map[string]any{listsEntry: provider.ListResourceSchemas, identitiesEntry: identities}
	for mode, schemas := range map[tfjson.ResourceMode]map[string]*tfjson.Schema{
		tfjson.ManagedResourceMode: provider.ResourceSchemas,
		tfjson.DataResourceMode:    provider.DataSourceSchemas,
	} {
		for name, schema := range schemas {
			entries[indexKey(mode, name)] = schema
		}
	}
	for name, entry := range entries {
		start := body.Len()
		if err := json.NewEncoder(&body).Encode(entry); err != nil {
			return err
		}
		index[name] = span{int64(start), int64(body.Len() - start)}
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), "*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	headerErr := json.NewEncoder(temp).Encode(index)
	_, err = body.WriteTo(temp)
	if err := errors.Join(headerErr, err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), file)
}
