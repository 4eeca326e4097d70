package backend

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Settings are a backend's arguments, from the record that init wrote or from a URL. They may hold
// credentials. They remember which were read, so that none is ignored by accident.
type Settings struct {
	// Dir is where relative paths start.
	Dir string
	// Bare is true of a URL's settings, where one that is absent may only have been forgotten.
	Bare bool
	// MayCreate is true of an explicit destination, whose place the driver may have to create.
	MayCreate bool
	// Workspace is the selected one, for a block that leaves the choice open. It may be "".
	Workspace string
	// Env overrides the process's environment for this backend alone. An empty value unsets a variable.
	Env map[string]string
	// FindTool identifies the root module's Terraform or OpenTofu. It is nil where there is no module, as for a URL.
	FindTool func() (Tool, error)
	// Reader identifies the tool that is to read what is written. For a URL it is that of the nearest root module.
	Reader func() (Tool, error)

	values   map[string]json.RawMessage
	null     map[string]bool
	read     map[string]bool
	fromEnv  map[string]string
	problems []error
}

// NewSettings takes a block's arguments. Nested ones get dotted keys, such as "endpoints.s3". Nulls are dropped.
func NewSettings(config map[string]json.RawMessage) *Settings {
	s := &Settings{values: map[string]json.RawMessage{}, null: map[string]bool{}, read: map[string]bool{}, fromEnv: map[string]string{}}
	s.add("", config)
	return s
}

func (s *Settings) add(prefix string, config map[string]json.RawMessage) {
	for key, value := range config {
		var nested map[string]json.RawMessage
		var blocks []map[string]json.RawMessage
		switch {
		case string(value) == "null":
			s.null[prefix+key] = true
		case json.Unmarshal(value, &nested) == nil:
			s.add(prefix+key+".", nested)
		case json.Unmarshal(value, &blocks) == nil && len(blocks) <= 1:
			for _, block := range blocks {
				s.add(prefix+key+".", block)
			}
		default:
			s.values[prefix+key] = value
		}
	}
}

// Set gives a setting as text, as a URL does.
func (s *Settings) Set(key, text string) {
	s.values[key], _ = json.Marshal(text) // A string always marshals.
}

// Take removes a setting that is not the backend's own, and returns it.
func (s *Settings) Take(key string) string {
	defer delete(s.values, key)
	return s.Text(key)
}

// Has reports whether a setting is given, and does not count as reading it.
func (s *Settings) Has(key string) bool { return s.values[key] != nil }

// Names reports whether every key is there, if only as a null or a block. init records all that its tool knows.
func (s *Settings) Names(keys ...string) bool {
	named := slices.AppendSeq(slices.Collect(maps.Keys(s.values)), maps.Keys(s.null))
	for _, key := range keys {
		if !slices.ContainsFunc(named, func(name string) bool { return strings.HasPrefix(name+".", key+".") }) {
			return false
		}
	}
	return true
}

// Values returns every setting, by dotted key.
func (s *Settings) Values() map[string]json.RawMessage { return maps.Clone(s.values) }

// Text returns a setting, or else the first of the environment variables that is not empty.
func (s *Settings) Text(key string, variables ...string) string {
	s.read[key] = true
	text := string(s.values[key])
	if strings.HasPrefix(text, `"`) {
		_ = json.Unmarshal(s.values[key], &text) // It was read as JSON.
	}
	if text == "" && len(variables) > 0 {
		text = s.Getenv(variables...)
		s.fromEnv[key] = text
	}
	return text
}

// Getenv returns the first of the environment variables that is not empty, as this backend sees them.
func (s *Settings) Getenv(names ...string) string {
	for _, name := range names {
		value, overridden := s.Env[name]
		if !overridden {
			value = os.Getenv(name)
		}
		if value != "" {
			return value
		}
	}
	return ""
}

// Overrides reports whether Env changes any of the variables. A library that reads them itself must then be told.
func (s *Settings) Overrides(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s.Getenv(name) != os.Getenv(name) })
}

// Bool is Text for a switch. A bad value is reported by Err.
func (s *Settings) Bool(key string, fallback bool, variables ...string) bool {
	return parsed(s, key, s.Text(key, variables...), fallback, strconv.ParseBool, "true or false")
}

// Int is Text for a whole number. A bad value is reported by Err.
func (s *Settings) Int(key string, fallback int, variables ...string) int {
	return parsed(s, key, s.Text(key, variables...), fallback, strconv.Atoi, "a whole number")
}

func parsed[T any](s *Settings, key, text string, fallback T, parse func(string) (T, error), wanted string) T {
	if text == "" {
		return fallback
	}
	value, err := parse(text)
	if err != nil {
		s.problems = append(s.problems, fmt.Errorf("%s must be %s", key, wanted))
	}
	return value
}

// List returns a list of strings. A URL separates them with commas.
func (s *Settings) List(key string) (list []string) {
	if text := s.Text(key); text != "" && json.Unmarshal(s.values[key], &list) != nil {
		return strings.Split(text, ",")
	}
	return list
}

// Map returns the settings below key, such as those of "headers".
func (s *Settings) Map(key string) map[string]string {
	members := map[string]string{}
	for full := range s.values {
		if name, below := strings.CutPrefix(full, key+"."); below {
			members[name] = s.Text(full)
		}
	}
	return members
}

// Ignore marks settings that change nothing about where or how a state is stored.
func (s *Settings) Ignore(keys ...string) {
	for _, key := range keys {
		s.read[key] = true
	}
}

// Err reports bad values and then, as an *UnimplementedError, the settings that were never read. A switch that is off needs no reading.
func (s *Settings) Err(backendType string) error {
	if len(s.problems) > 0 {
		return errors.Join(s.problems...)
	}
	var unread []string
	for key, value := range s.values {
		if !s.read[key] && string(value) != "false" && string(value) != `""` {
			unread = append(unread, key)
		}
	}
	slices.Sort(unread)
	if len(unread) > 0 {
		return &UnimplementedError{backendType, unread}
	}
	return nil
}
