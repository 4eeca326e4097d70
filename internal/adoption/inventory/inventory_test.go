package inventory_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	textunicode "golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func summary(t *testing.T, name, text string) string {
	t.Helper()
	rows, err := inventory.Read(name, []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	var lines []string
	for _, r := range rows {
		target := r.Target()
		if target == "" {
			target = r.Type
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s=%s%s %s", r.Origin, target, r.ID, r.Identity, r.Provider)))
	}
	return strings.Join(lines, "\n")
}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	wide, _ := textunicode.UTF16(textunicode.BigEndian, textunicode.UseBOM).NewEncoder().String("address\tid\r\na_b.c\té\r\n")
	for text, want := range map[string]string{
		"address,id\na_b.c,1": "f:2 a_b.c=1",
		wide:                  "f:2 a_b.c=é",
		"\xff\xfet\x00y\x00p\x00e\x00,\x00i\x00d\x00\n\x00a\x00,\x001\x00":                           "f:2 a=1",
		"\ufeffsep=;\r\nOur \"estate\", May;;\r\n;;\r\nID ;Owner; Resource Type\r\n;;\r\n1,2;me;a_b": "f:6 a_b=1,2",
		"type,name,id,provider\ra_b,,1\ra_b, c , 2\u00a0,aws.west,,\r":                               "f:2 a_b=1\nf:3 a_b.c=2 aws.west",
		"address,id,note\na_b.c[\"k\"],1,x\n\"a_b.c[\"\"l\"\"]\",2,\"two\nlines\"\na_b.d,3":          "f:2 a_b.c[\"k\"]=1\nf:3 a_b.c[\"l\"]=2\nf:5 a_b.d=3",
		"address,id\n# a \"note\n#a_b.x,0\na_b.c,1\naddress,id\na_b.c,1\n":                           "f:4 a_b.c=1",
		"| Address | ID |\n|---|---|\n| a_b.c | 1 |\n":                                               "f:3 a_b.c=1",
		"id,type,import id\n7,a_b,=\"0012\"\n8,a_b,'1.2E+11\n9,a_b,'tis\n10,a_b,12e45":               "f:2 a_b=0012\nf:3 a_b=1.2E+11\nf:4 a_b='tis\nf:5 a_b=12e45",
		"type,name,id\n": "",
		"[]":             "",
		"[\n{\"Address\":\"a_b.c\",\"ID\":123456789012345678901},\n{\"type\":\"a_b\",\"name\":null,\"identity\":{ \"n\": 1 }}]": "f:2 a_b.c=123456789012345678901\nf:3 a_b={\"n\":1}",
		"{\"type\":\"a_b\",\"id\":\"1\"}\n\n{\"type\":\"a_b\",\"id\":\"2\",\"tags\":{}}\n":                                      "f:1 a_b=1\nf:3 a_b=2",
		"{\"format_version\":\"1.0\",\n\"objects\":[\n{\"type\":\"a_b\",\"name\":\"c\",\"id\":\"1\"}]}":                         "f:3 a_b.c=1",
		`locals {
  all  = { for k in local.keys : k => "id-${k}" }
  keys = toset(["x", "$${y}"])
}
import {
  for_each = local.all
  to       = module.m[each.key].a_b.c[0]
  id       = each.value
}
import {
  to       = a_b.d
  identity = { name = "n" }
  provider = aws.west
}`: "f:5 module.m[\"$${y}\"].a_b.c[0]=id-${y}\nf:5 module.m[\"x\"].a_b.c[0]=id-x\nf:10 a_b.d={\"name\":\"n\"} aws.west",
	} {
		if got := summary(t, "f", text); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", text, got, want)
		}
	}
}

func TestReportsEveryBadRow(t *testing.T) {
	for text, want := range map[string][]string{
		"":                             {"f is empty"},
		"a_b.c,1\n":                    {"f has no header"},
		"a_b.c,1\naddress,id\n":        {"f:1: this looks like a row"},
		"PK\x03\x04":                   {"save the sheet as CSV"},
		"id,address,ID\n":              {`f:1: "id" and "ID" name the same column`},
		"address,id\na_b.c,\"1\na_b.d": {"f:2: a quoted cell"},
		"address,id\na_b.c,1.23E+11\na_b.d,\nnonsense,1\na_b.e,x,y\ndata.a_b.f,1\na_b.g,1\na_b.g,2\na_b.h,\xe9\na_b.i,#NAME?": {
			"f:2: the id 1.23E+11 looks like a spreadsheet's", "f:3: there is no id", "f:4: ", "f:5: the header has 2 columns", "f:6: data.a_b.f is not",
			"f:8: a_b.g is given to another object at f:7", "f:9: this line is not UTF-8", "f:10: the id #NAME?",
		},
		"type;name;id;identity;provider\nAWS::S3::Bucket;;1\na_b;my logs;1\na_b;;;[]\na_b;;1;;a/b\na_b;;1,23E+11": {
			`f:2: "AWS::S3::Bucket" is not`, `f:3: "my logs" cannot name`, "f:4: the identity", "f:5: the provider", "f:6: the id 1,23E+11",
		},
		"[{\"type\":\"a_b\",\"id\":1.5e11},\n{\"id\":\"1\"},\n7]": {`f:1: "id" must be a string`, "f:2: an object needs", "f:3: an object needs"},
		"[{\"type\":\"a_b\",\n\"id\":\"1\",}]":                    {"f:2: this is not valid JSON"},
		"import {\nto = a_b.c\nid = var.id\n}\nimport {\nfor_each = local.far\nto = a_b.d[each.key]\nid = 1\n}\nimport {\nto = a_b.e\nid = file(\"x\")\n}\nimport {\nid = 1\n}": {
			"f:1: id cannot be evaluated from this file alone (it uses var.id)", "f:5: for_each cannot be evaluated from this file alone (it uses local.far)",
			`f:10: id cannot be evaluated from this file alone (There is no function named "file"`, `f:14: the import block has no "to"`,
		},
	} {
		rows, err := inventory.Read("f", []byte(text))
		if err == nil || rows != nil {
			t.Errorf("%q: got %v", text, rows)
			continue
		}
		lines := strings.Split(err.Error(), "\n")
		for i, words := range want {
			if len(lines) != len(want) || !strings.Contains(lines[i], words) {
				t.Errorf("%q: want %q as line %d of %d in:\n%v", text, words, i+1, len(want), err)
			}
		}
	}
}

func TestWriteIsInertAndReadsBackExactly(t *testing.T) {
	piece := rapid.SampledFrom([]string{"=", "+", "-", "@", "#", "'", `"`, ",", ";", "|", " ", "\t", "\r", "\n", "\x1b", "\u202e", `\`, "0", "123456", ".0", "E+11", "id", "é", "import {"})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		rows, notes := []inventory.Row{{Type: "a_b", Name: "c"}, {Type: "a_b", Provider: "a.b"}, {Address: `a_b.d["k,"]`}}, inventory.Column{Name: "note"}
		for i := range rows {
			rows[i].ID, notes.Values = text.Draw(t, "id"), append(notes.Values, text.Draw(t, "note"))
		}
		rows[0].Identity, _ = json.Marshal(map[string]string{"name": text.Draw(t, "identity")})
		var out bytes.Buffer
		if err := inventory.Write(&out, rows, notes); err != nil {
			t.Fatal(err)
		}
		got, err := inventory.Read("f", out.Bytes())
		for i := range got {
			got[i].Origin = ""
		}
		if diff := cmp.Diff(rows, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, diff, &out)
		}
		records, err := csv.NewReader(&out).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range records {
			for _, cell := range record {
				if strings.IndexAny(cell, "=+-@ ") == 0 || strings.Contains(cell, ";=") || strings.ContainsFunc(cell, func(r rune) bool { return !unicode.IsPrint(r) }) {
					t.Fatalf("%q is not inert", cell)
				}
			}
		}
	})
}
