package inventory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Limits on an inventory.
const (
	MaxSize = 64 << 20
	MaxRows = 100_000
)

const mostProblems = 50

var (
	startsJSON  = lazy.Regexp(`^\s*(\{\s*["}]|\[\s*[{\]])`)
	importBlock = lazy.Regexp(`(?m)^\s*import\s*\{`)
)

// Read reads a table, JSON or import blocks, whichever the content is. The error lists the bad rows, and
// never holds an ID, which may be a secret. A row that repeats another is dropped.
func Read(name string, data []byte) ([]Row, error) {
	text, _, err := textenc.MaxState.Decode(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(text) > MaxSize:
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, MaxSize>>20)
	case bytes.HasPrefix(text, []byte("PK\x03\x04")) || bytes.HasPrefix(text, []byte("\xd0\xcf\x11\xe0")):
		return nil, fmt.Errorf("%s is a workbook or an archive; save the sheet as CSV", name)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s is not text, or is UTF-16 with no byte order mark; save it as UTF-8", name)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	l := &list{name: name, taken: map[string]int{}}
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case startsJSON().Match(text) || extension == ".json" && len(bytes.TrimSpace(text)) > 0:
		err = l.readJSON(text)
	case importBlock().Match(text) || extension == ".tf" || extension == ".tofu":
		err = l.readImports(text)
	default:
		err = l.readTable(text)
	}
	if err == nil {
		err = l.err()
	}
	if err != nil {
		return nil, err
	}
	return l.rows, nil
}

// list gathers a file's rows and what is wrong with them.
type list struct {
	name     string
	rows     []Row
	taken    map[string]int // an address, or an unnamed object, to its row
	problems []string
}

func (l *list) origin(line int) string { return fmt.Sprintf("%s:%d", l.name, line) }

func (l *list) problem(line int, err error) {
	l.problems = append(l.problems, l.origin(line)+": "+err.Error())
}

func (l *list) err() error {
	switch n := len(l.problems); {
	case len(l.rows) > MaxRows:
		return fmt.Errorf("%s lists more than %d objects; split it", l.name, MaxRows)
	case n > mostProblems:
		return fmt.Errorf("%s\nand %d more", strings.Join(l.problems[:mostProblems], "\n"), n-mostProblems)
	case n > 0:
		return errors.New(strings.Join(l.problems, "\n"))
	}
	return nil
}

func (l *list) add(line int, row Row) {
	if len(l.rows) > MaxRows {
		return
	}
	key, err := row.check()
	if err != nil {
		l.problem(line, err)
		return
	}
	i, taken := l.taken[key]
	if !taken {
		row.Origin, l.taken[key] = l.origin(line), len(l.rows)
		l.rows = append(l.rows, row)
	} else if first := l.rows[i]; first.ID != row.ID || first.Provider != row.Provider || !sameJSON(first.Identity, row.Identity) {
		l.problem(line, fmt.Errorf("%s is given to another object at %s; rename one", key, first.Origin))
	}
}

func sameJSON(a, b []byte) bool {
	decode := func(raw []byte) (v any) {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		_ = decoder.Decode(&v) // valid, or empty
		return v
	}
	return reflect.DeepEqual(decode(a), decode(b))
}

// check returns what tells the row apart from others.
func (r Row) check() (key string, err error) {
	if !utf8.ValidString(r.Address + r.Type + r.Name + r.ID + r.Provider + string(r.Identity)) {
		return "", errors.New("this line is not UTF-8; save the file as UTF-8")
	}
	switch {
	case r.Address != "":
		key, err = r.checkAddress()
	case r.Type == "":
		err = errors.New("there is no address and no type")
	case !hcledit.IsIdentifier(r.Type):
		err = fmt.Errorf("%q is not a Terraform resource type, such as aws_s3_bucket", r.Type)
	case r.Name == "":
		key = strings.Join([]string{r.Type, r.Provider, r.ID, string(r.Identity)}, "\x00")
	case !hcledit.IsIdentifier(r.Name):
		err = fmt.Errorf("%q cannot name a resource block; start with a letter and use letters, digits, _ and -, or leave the name empty to have one chosen", r.Name)
	default:
		key = r.Target()
	}
	switch {
	case err != nil:
	case r.ID == "" && r.Identity == nil:
		err = errors.New("there is no id")
	case r.Identity != nil && (!json.Valid(r.Identity) || r.Identity[0] != '{'):
		err = errors.New(`the identity must be a JSON object, such as {"name":"app"}`)
	case r.Provider != "":
		if _, err = hcledit.ParseProviderRef(r.Provider); err != nil {
			err = fmt.Errorf("the provider column takes a configuration, such as aws.west: %w", err)
		}
	}
	return key, err
}

func (r Row) checkAddress() (string, error) {
	addr, err := statefile.ParseAddr(r.Address)
	switch {
	case err != nil:
		return "", err
	case addr.IsModule() || addr.Mode == statefile.Data:
		return "", fmt.Errorf("%s is not the address of a managed resource", addr)
	case r.Type != "" && r.Type != addr.Type:
		return "", fmt.Errorf("the address %s is not of the type %q", addr, r.Type)
	}
	return addr.String(), nil
}
