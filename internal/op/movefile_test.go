package op

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestParseMovesReadsFilesAsSaved(t *testing.T) {
	t.Parallel()
	const plain = "t.a t.b\nt.c[0] t.c[\"é, x;y\"]\n"
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+plain)))
	for name, text := range map[string]string{
		"plain":                 plain,
		"BOM":                   "\ufeff" + plain,
		"UTF-16":                string(wide),
		"CRLF":                  strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(plain, "\n", "\r"),
		"comments":              "# moves\n\nt.a -> t.b # why\n// more\nt.c[0]\tt.c[\"é, x;y\"]",
		"spreadsheet":           "from,to\n\"t.a\",\"t.b\"\nt.c[0],\"t.c[\"\"é, x;y\"\"]\"\n,\n",
		"semicolons":            "sep=;\nQ3 refactor;\nOld address;New address\nt.a;t.b\nt.c[0];\"t.c[\"\"é, x;y\"\"]\"\n",
		"reversed":              "to,from\nt.b,t.a\nt.c[\"é, x;y\"],t.c[0]\n",
		"title like To":         "Today's moves\nfrom,to\n" + plain,
		"extra columns":         "row,to,from,note\n1,t.b,t.a,as agreed\n2,t.c[\"é, x;y\"],t.c[0],\n",
		"title with both words": "To do from the audit\n" + plain,
		"title alone":           "New layout\n" + plain,
		"title with file":       "Exported from moves.xlsx on Monday\nfrom,to\n" + plain,
		"Markdown":              "| to | from |\n|---|---|\n| t.b | t.a |\n| t.c[\"é, x;y\"] | t.c[0] |\n",
		"notes with addresses":  "from,to,note\nt.a,t.b,see main.tf\nt.c[0],t.c[\"é, x;y\"],like t.a\n",
		"code spans":            "| `t.a` | `t.b` |\nt.c[0] t.c[\"é, x;y\"]\n",
		"fenced":                "```csv\n" + plain + "```\n",
		"arrows":                "t.a->t.b\nt.c[0]→t.c[\"é, x;y\"]\n",
		"fat arrows":            "t.a => t.b\nt.c[0]=>t.c[\"é, x;y\"]\n",
		"continued and escaped": "terraform init\nterraform state mv \\\n  t.a \\\n  t.b\n# no more \\\nterraform state mv t.c[0] t.c[\\\"é, x;y\\\"]\n",
		"PowerShell":            "terraform state mv 't.a' 't.b'\nterraform state mv 't.c[0]' 't.c[\\\"é, x;y\\\"]'\n",
		"shell script":          "#!/bin/sh\nset -e\nterraform state mv t.a t.b\ntofu state mv 't.c[0]' \"t.c[\\\"é, x;y\\\"]\"\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pairs, err := ParseMoves("f", []byte(text))
			var got string
			for _, p := range pairs {
				got += p.From + " " + p.To + "\n"
			}
			if err != nil || got != plain {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestParseMovesNamesBadLines(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                                 "holds no moves",
		"from,to,note\nt.a,,see main.tf\n": "f:2: the source's column",
		"terraform workspace select prod\nt.a t.b\n":   "f:1: this command is not a move",
		"cd ../prod\nt.a t.b\n":                        "f:1: this command is not a move",
		"terraform import -var a=b t.x i-1\nt.a t.b\n": "f:1: this command is not a move",
		"t.a t.b > log\n":                              "f:1: ",
		"from,to\n":                                    "holds no moves",
		"t.a\nt.b t.c\n":                               "f:1: ",
		"t.a t.b\nt.c t.d t.e\n":                       "f:2: ",
		"t.a t.b note\nt.c t.d\n":                      "f:1: ",
		"t.a t.b\nt.c t.c[\"\xe9\"]":                   "f:2: this line is not UTF-8",
	} {
		if _, err := ParseMoves("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
