package statefile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestVersion1KeepsTaintedAndDeposedObjects(t *testing.T) {
	state := parse(t, fixture(t, "states/v1.tfstate"))
	equal(t, inventory(state.Objects()), []string{
		"aws_instance.old i-t1!", "aws_instance.old@00000001 i-t2!", "aws_instance.web[0] i-0", "aws_instance.web[0]@00000001 i-d",
		"aws_instance.web[1] i-1", "aws_security_group.web sg-1", "module.net.aws_vpc.main vpc-1",
	})
	web := state.Object(ref("aws_instance.web[0]"))
	equal(t, string(web.Attributes()), `{"id":"i-0","tags":{"Name":"web","kubernetes.io/role":"node"}}`)
	equal(t, web.SchemaVersion(), 1)
	equal(t, web.Dependencies(), []string{"aws_security_group.web", "module.net"})
	equal(t, string(state.Outputs()[0].Value), `"10.0.0.1"`)
	for _, spelling := range []string{"ingress[1].from_port", "ingress.1.from_port", "ingress.2541437006.from_port"} {
		port, _ := state.Object(ref("aws_security_group.web")).Attribute(path(spelling))
		equal(t, string(port), `"22"`)
	}
}

func TestOpenTofuProviderInstances(t *testing.T) {
	state := parse(t, fixture(t, "states/tofu.tfstate"))
	equal(t, state.Object(ref(`aws_vpc.main["us"]`)).Provider(), `provider["registry.opentofu.org/hashicorp/aws"].region["us"]`)
	equal(t, inventory(state.Select(ref("aws_instance.web[0]").Addr)), []string{"aws_instance.web[0] i-0", "aws_instance.web[0]@0a1b2c3d i-d"})
	equal(t, len(state.Select(ref("module.net").Addr)), 2)
}

func TestReadsAsTerraformDoes(t *testing.T) {
	state := parse(t, []byte(`{"Version":4,"serial":1,"SERIAL":18446744073709551615,"resources":[{"mode":"x"}],
		"resources":[{"instances":[{"attributes":{"id":"a","id":"b","n":12345678901234567890.0},"index_key":1.5,
		"sensitive_attributes":[[{"type":"get_attr","value":"m"},{"type":"index","value":{"value":"k","type":"string"}}]]}],"Mode":"managed","type":"t","n\u0061me":"n"}]}`))
	equal(t, state.Serial(), 1<<64-1)
	equal(t, inventory(state.Objects()), []string{"t.n[1] b"})
	number, _ := state.Objects()[0].Attribute(path("n"))
	equal(t, string(number), "12345678901234567890.0")
	equal(t, state.Objects()[0].SensitivePaths()[0].String(), "m.k")
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestEncodingsGiveTheSameState(t *testing.T) {
	clean := fixture(t, "damaged/clean.tfstate")
	wide := func(order unicode.Endianness, mark unicode.BOMPolicy) []byte {
		data, err := unicode.UTF16(order, mark).NewEncoder().Bytes(clean)
		must(t, err)
		return data
	}
	for _, c := range []struct {
		encoding string
		data     []byte
	}{
		{"UTF-8 with a byte order mark", append([]byte("\xef\xbb\xbf"), clean...)}, {"gzip", gzipped(clean)},
		{"UTF-16LE", wide(unicode.LittleEndian, unicode.UseBOM)}, {"UTF-16BE", wide(unicode.BigEndian, unicode.UseBOM)},
		{"gzip, UTF-16LE", gzipped(wide(unicode.LittleEndian, unicode.UseBOM))},
	} {
		state := parse(t, c.data)
		equal(t, state.Encoding(), c.encoding)
		equal(t, state.Text(), clean)
		e := editor(t, c.data)
		equal(t, result(t, e).Bytes(), c.data)
		e.SetSerial(99)
		equal(t, result(t, e).Encoding(), "")
	}
}

func TestNamesWhatIsNotAState(t *testing.T) {
	for _, c := range []struct {
		input   string
		problem statefile.Problem
		says    string
	}{
		{"", statefile.Empty, "empty"}, {" \r\n", statefile.Empty, "white space"}, {"\x00\x00\x00\x00\x00", statefile.Empty, "NUL"},
		{"{\n  \"version\": 4,\n  \"lineage\": tr", statefile.Truncated, "line 3, column 16: the file is cut short"},
		{"{\"version\": 4,\n}", statefile.Damaged, "line 2, column 1"},
		{"{\x00\"\x00v\x00e\x00", statefile.Unsupported, "UTF-16 with no byte order mark"},
		{"\xff\xfe{\x00\x00\xd8}\x00", statefile.Damaged, "half a character"},
		{"{\n<<<<<<< HEAD\n", statefile.Damaged, "conflict"},
		{"\x18\n \"version\": 4}", statefile.Interrupted, "repair"},
		{"tfstate\x01\x00", statefile.Unsupported, "0.6.16"},
		{"PK\x03\x04..tfplan", statefile.NotState, "saved plan"},
		{`{"format_version":"1.0","values":{}}`, statefile.NotState, "show -json"},
		{`{"format_version":"1.2","planned_values":{}}`, statefile.NotState, "a plan"},
		{`resource "a" "b" {}`, statefile.NotState, "configuration"},
		{`[1]`, statefile.NotState, "a list"},
		{`{"version":3,"backend":{"type":"s3"},"modules":[{"path":["root"],"resources":{}}]}`, statefile.BackendRecord, ".terraform"},
		{`{"serial":1,"encrypted_data":"x","encryption_version":"v0"}`, statefile.Encrypted, "OpenTofu"},
		{`{"version":5,"resources":7}`, statefile.Unsupported, "line 1, column 12: the state has format version 5"},
		{`{"version":4,"serial":"3"}`, statefile.Invalid, "column 23: the serial"},
		{`{"version":4,"resources":{}}`, statefile.Invalid, "not a list"},
		{`{"version":4,"resources":[{"mode":"managed","type":"a","name":"b","module":"m"}]}`, statefile.Invalid, "not a module address"},
		{`{"version":3,"modules":[{"resources":{"a":{}}}]}`, statefile.Invalid, "not a resource key"},
		{`{"version":4,"x":` + strings.Repeat("[", 1<<20), statefile.TooLarge, "1000 levels"},
		{string(gzipped(make([]byte, 65<<20))), statefile.TooLarge, "gzip"},
		{string(gzipped([]byte(`{"version":4}`))[:20]), statefile.Damaged, "cut short"},
	} {
		_, err := statefile.Parse([]byte(c.input))
		if problem, ok := errors.AsType[*statefile.ParseError](err); !ok || problem.Problem != c.problem || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.40q: got %#v, want %s saying %q", c.input, err, c.problem, c.says)
		}
	}
}

func TestEveryCutIsReportedAsOne(t *testing.T) {
	clean := bytes.TrimSpace(fixture(t, "damaged/clean.tfstate"))
	for n := 1; n < len(clean); n++ {
		_, err := statefile.Parse(clean[:n])
		if problem, ok := errors.AsType[*statefile.ParseError](err); !ok || problem.Problem != statefile.Truncated {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
}

func TestPublicStates(t *testing.T) {
	read := 0
	must(t, filepath.WalkDir(testenv.Shared(t, "data/public"), func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name)
		listed, listErr := os.ReadFile(name + ".list")
		state, parseErr := statefile.Parse(data)
		if parseErr != nil {
			if len(listed) > 0 { // Terraform lists nothing for its backend record, which we refuse.
				t.Errorf("%s: %v", name, parseErr)
			}
			return err
		}
		read++
		var got []string
		for _, o := range state.Objects() {
			got = append(got, o.Addr().String()+"\n")
		}
		if text := strings.Join(slices.Compact(got), ""); listErr == nil && text != string(listed) {
			t.Errorf("%s: got\n%swant\n%s", name, text, listed)
		}
		// There and back again exercises the writer, which no edit at all would not.
		e, refusal := state.Edit()
		if refusal != nil {
			wantError(t, refusal, "twice")
			return err
		}
		for _, o := range state.Objects() {
			must(t, e.SetAttribute(o.Ref(), path("zz_probe"), []byte(`"x"`)))
		}
		e = editor(t, result(t, e).Bytes())
		for _, o := range state.Objects() {
			must(t, e.UnsetAttribute(o.Ref(), path("zz_probe")))
		}
		if !bytes.Equal(result(t, editor(t, data)).Bytes(), data) {
			t.Errorf("%s: reading and writing changed the bytes", name)
		}
		for i, o := range result(t, e).Objects() {
			equal(t, compact(t, o.Attributes()), compact(t, state.Objects()[i].Attributes()))
		}
		return err
	}))
	if read < 90 {
		t.Errorf("only %d files were read", read)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"states/v1.tfstate", "states/tofu.tfstate", "legacy/deposed-011/terraform.tfstate", "damaged/dup-resource.tfstate", "damaged/gzip.tfstate"} {
		f.Add(fixture(f, name))
	}
	relative := parse(f, fixture(f, "damaged/dup-resource.tfstate"))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := statefile.Parse(data)
		equal(t, reading(relative.Reparse(data)), reading(state, err))
		if err != nil {
			return
		}
		for _, o := range state.Objects() {
			compact(t, o.Attributes())
			_, _, _ = o.ID(), o.Dependencies(), o.SensitivePaths()
		}
		e, err := state.Edit()
		if err != nil || len(state.Objects()) == 0 {
			return
		}
		from := state.Objects()[0].Ref()
		to := from
		to.Addr.Module = to.Addr.Module.Child("fuzz", statefile.Key{})
		if e.Move(statefile.Move{From: from, To: to}) != nil {
			return
		}
		if edited, err := e.Bytes(); err == nil {
			equal(t, len(parse(t, edited).Objects()), len(state.Objects()))
		}
	})
}
