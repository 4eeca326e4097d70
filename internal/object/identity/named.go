package identity

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Named returns a test of whether an object goes by one of the names. A name is its ID, its ARN, its self link,
// or its resource identity: the one part of that which is no place, or some parts as KEY=VALUE,KEY=VALUE.
func Named(names []string) func(*statefile.Object) bool {
	wanted := map[string]bool{}
	var identities []map[string]string
	for _, name := range names {
		wanted[name] = true
		wanted[strings.TrimSuffix(name, anyChild)] = true
		if parts := partsOf(name); parts != nil {
			identities = append(identities, parts)
		}
	}
	mayHold := holding(names)
	return func(o *statefile.Object) bool {
		if !mayHold(o.JSON()) {
			return false
		}
		if wanted[o.ID()] {
			return true
		}
		for _, attribute := range globalNames {
			if text := Text(o, attribute); text != "" && wanted[strings.TrimSuffix(text, anyChild)] {
				return true
			}
		}
		stored := jsonspan.Value(o.JSON()).Field("identity")
		if name := soleName(stored); name != "" && wanted[name] {
			return true
		}
		return slices.ContainsFunc(identities, func(parts map[string]string) bool { return hasParts(stored, parts) })
	}
}

// anyChild ends the ARN of a log group in some of AWS's answers, and not in others.
const anyChild = ":*"

// mostScanned is how many names are quicker to look for in an object's text than its attributes are to read.
const mostScanned = 8

// holding returns a quick test that is false only of JSON that cannot hold any of the names.
func holding(names []string) func(text []byte) bool {
	if len(names) > mostScanned {
		return func([]byte) bool { return true }
	}
	var needles [][]byte
	for _, name := range names {
		if parts := partsOf(name); parts != nil {
			_, name, _ = strings.Cut(strings.Split(name, ",")[0], "=")
		}
		needles = append(needles, []byte(longestPlainRun(strings.TrimSuffix(name, anyChild))))
	}
	return func(text []byte) bool {
		return slices.ContainsFunc(needles, func(needle []byte) bool { return bytes.Contains(text, needle) }) || hasOddEscape(text)
	}
}

// hasOddEscape reports an escape that Terraform would not have written, and that may spell any character.
func hasOddEscape(text []byte) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte(`\u`))
		if !found {
			return false
		}
		if code := string(rest[:min(4, len(rest))]); code != "003c" && code != "003e" && code != "0026" {
			return true
		}
		text = rest
	}
}

// longestPlainRun is the longest part of a name that no JSON encoder escapes.
func longestPlainRun(name string) (longest string) {
	for run := range strings.FieldsFuncSeq(name, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }) {
		if len(run) >= len(longest) {
			longest = run
		}
	}
	return longest
}

// partsOf reads KEY=VALUE,KEY=VALUE. It is nil for any other text.
func partsOf(name string) map[string]string {
	parts := map[string]string{}
	for part := range strings.SplitSeq(name, ",") {
		key, value, assigns := strings.Cut(part, "=")
		if !assigns {
			return nil
		}
		parts[strings.TrimSpace(key)] = value
	}
	return parts
}

func hasParts(identity jsonspan.Value, parts map[string]string) bool {
	for key, value := range parts {
		stored := identity.Key(key)
		if stored.IsNull() || stored.Scalar() != value {
			return false
		}
	}
	return true
}

// soleName is the value of an identity's only part that is no place, or "".
func soleName(identity jsonspan.Value) (name string) {
	for key, value := range identity.Members() {
		if slices.Contains(Places, key) || value.IsNull() {
			continue
		}
		if name != "" {
			return ""
		}
		name = value.Scalar()
	}
	return name
}
