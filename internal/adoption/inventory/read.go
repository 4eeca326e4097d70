package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// MaxRows is the most objects that an inventory may list.
const MaxRows = 100_000

var (
	startsJSON  = lazy.Regexp(`^\s*(\{\s*["}]|\[\s*[{\]])`)
	importBlock = lazy.Regexp(`(?m)^\s*import\s*\{`)
)

// Read reads a table, JSON or import blocks, whichever the content is. The error lists the bad rows, and
// never holds an ID, which may be a secret. A row that repeats another is dropped.
func Read(name string, data []byte) ([]Row, error) {
	file, err := table.Open(name, data)
	if err != nil {
		return nil, err
	}
	l := &list{File: file, taken: map[string]int{}}
	extension := strings.ToLower(filepath.Ext(name))
	isNamedJSON := extension == ".json" && table.Trim(l.Text) != ""
	isNamedTable := extension == ".csv" || extension == ".tsv"
	switch {
	case startsJSON().MatchString(l.Text) || isNamedJSON:
		err = l.readJSON([]byte(l.Text))
	case extension == ".tf" || extension == ".tofu", !isNamedTable && importBlock().MatchString(l.Text):
		err = l.readImports([]byte(l.Text))
	default:
		err = l.readTable()
	}
	if err != nil {
		return nil, err
	}
	if len(l.rows) > MaxRows {
		return nil, fmt.Errorf("%s lists more than %d objects; split it", name, MaxRows)
	}
	if err := l.Err(); err != nil {
		return nil, err
	}
	return l.rows, nil
}

// list gathers a file's rows.
type list struct {
	*table.File
	rows  []Row
	taken map[string]int // an address, or an unnamed object, to its row
}

func (l *list) add(line int, row Row) {
	if len(l.rows) > MaxRows {
		return
	}
	key, err := row.check()
	if err != nil {
		l.Problem(line, err)
		return
	}
	i, taken := l.taken[key]
	if !taken {
		row.Origin = l.Origin(line)
		l.taken[key] = len(l.rows)
		l.rows = append(l.rows, row)
	} else if first := l.rows[i]; first.ID != row.ID || first.Provider != row.Provider || !sameJSON(first.Identity, row.Identity) {
		l.Problem(line, fmt.Errorf("%s is given to another object at %s; rename one", key, first.Origin))
	}
}

func sameJSON(a, b []byte) bool {
	return attr.Equal(attr.Decoded(a), attr.Decoded(b))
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
	case !tfconfig.IsIdentifier(r.Type):
		err = fmt.Errorf("%q is not a Terraform resource type, such as aws_s3_bucket", r.Type)
	case r.Name == "":
		key = strings.Join([]string{r.Type, r.Provider, r.ID, string(r.Identity)}, "\x00")
	case !tfconfig.IsIdentifier(r.Name):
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
		if _, err = tfconfig.ParseProviderRef(r.Provider); err != nil {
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
