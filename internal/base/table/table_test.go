package table_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var pairs = table.Format{
	Columns: []table.Column{table.Source, table.Destination},
	IsValue: func(cell string) bool { return strings.HasPrefix(cell, "t.") },
	MaxRows: 5,
	Pairs:   true,
}

func read(text string) ([]table.Row, error) {
	file, err := table.Open("f", []byte(text))
	if err != nil {
		return nil, err
	}
	rows, err := file.Rows(pairs)
	if err != nil {
		return nil, err
	}
	return rows, file.Err()
}

func TestRowsKeepTheirCellsAndLines(t *testing.T) {
	for text, want := range map[string]string{
		"Title\nfrom,to,note\nt.a,t.b,\"two\nlines\"\nt.c,t.d\n":        "[{3 [t.a t.b]} {5 [t.c t.d]}]",
		"\"A title\nto,from\",\n\"Old\naddress\",New address\nt.a,t.b":  "[{5 [t.a t.b]}]",
		"new owner,from,to\nann,t.a,t.b\n":                              "[{2 [t.a t.b]}]",
		"New layout, from the audit\nfrom,to\nt.a,t.b\n":                "[{3 [t.a t.b]}]",
		"New address   Old address\nt.b           t.a\n":                "[{2 [t.a t.b]}]",
		"# new, old\nt.a,t.b\n":                                         "[{2 [t.a t.b]}]",
		"#,to,from\n1,t.b,t.a\n# 2,t.d,t.c\n\"#3\",t.f,t.e\n":           "[{2 [t.a t.b]} {4 [t.e t.f]}]",
		"from,to\n#t.x,t.y\nt.a,t.b\nFROM,TO\n,\n\"\",\"\"\n":           "[{3 [t.a t.b]}]",
		"t.a,\"t.b;c\"\nt.d[\"e \"] \"t.f|g\th\"\n":                     "[{1 [t.a t.b;c]} {2 [t.d[\"e \"] t.f|g\th]}]",
		"from;to;note\nt.a;t.b;caf\xe9\n":                               "[{2 [t.a t.b]}]",
		"\tt.a t.b\t\n  t.c  ->  t.d\n| t.e | -> | t.f |\n":             "[{1 [t.a t.b]} {2 [t.c t.d]} {3 [t.e t.f]}]",
		"| **Old** | **New** |\n|-|-|\n| t.a\\_b\\|c | `t.d\\_\\|` |\n": `[{3 [t.a_b|c t.d\_|]}]`,
		"from|to\nt.a\\|t.b\n":                                          `[{2 [t.a\ t.b]}]`,
		"from,to,note\nt.a,t.b,\"see t.c,\nand t.d\"\n":                 "[{2 [t.a t.b]}]",
		"from,to\n \"t.a\" , t.b[\"x,y\"]\u00a0,,\n":                    `[{2 [t.a t.b["x,y"]]}]`,
	} {
		rows, err := read(text)
		if got := fmt.Sprint(rows); err != nil || got != want {
			t.Errorf("%q: got %s and %v, want %s", text, got, err, want)
		}
	}
}

func TestNoDoubtfulLineIsSkipped(t *testing.T) {
	for text, want := range map[string]string{
		"ticket,from,to\n#12,t.a,t.b\n":           "f:2: this could be a comment or a row",
		"t.a,t.b\nfrom,to\nt.c,t.d\n":             "f:1: this looks like a row",
		"from,to\nt.a,t.b\nto,from\nt.d,t.c":      "f:3: this looks like another header",
		"from,to,new\nt.a,t.b,t.c\n":              `f:1: "to" and "new" name the same column`,
		"from,to\nt.a,\"t.b\nt.c,t.d\n":           "f:2: a quoted cell does not end",
		"from,to\nt.a,t.b,t.c\n":                  "f:2: the header has 2 columns and this row has 3",
		"from,to\nt.a,t.\xe9\n":                   "f:2: this line is not UTF-8",
		"| from | to |\n| t.a | t.b | t.c |\n":    "f:2: the header has 2 columns and this row has 3",
		"from,to,note\nt.a,t.b,\"\nt.c,t.d,\"\n":  "f:2: a quote on this line opens a cell",
		"owner,from,to\n\",t.a,t.b\n\",t.c,t.d\n": "f:2: a quote on this line opens a cell",
		"from,to\nt.a\n":                          "f:2: a row needs both",
		"t.a,t.b\nTotal: 1 move\n":                "f:2: a row is a source and a destination",
		"t.a,t.b\n\x00":                           "f is not UTF-8 text",
		strings.Repeat("t.a t.b\n", 6):            "f has more than 5 rows",
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, ",", ";", "|", "\t", " ", "\n", "[", "]", `["`, `"]`, `[\"`, `\"]`, `\`, "#", "->", "é", "to"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return "t." + strings.Join(pieces, "") + "x" })
	rapid.Check(t, func(t *rapid.T) {
		records := rapid.SliceOfN(rapid.SliceOfN(text, 3, 3), 1, 4).Draw(t, "records")
		var out strings.Builder
		writer := csv.NewWriter(&out)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator")
		writer.UseCRLF = rapid.Bool().Draw(t, "CRLF")
		if err := writer.WriteAll(append([][]string{{"note", "from", "to"}}, records...)); err != nil {
			t.Fatal(err)
		}
		rows, err := read(out.String())
		same := func(row table.Row, record []string) bool { return slices.Equal(row.Cells, record[1:]) }
		if err != nil || !slices.EqualFunc(rows, records, same) {
			t.Fatalf("%q: got %+v and %v", &out, rows, err)
		}
	})
}
