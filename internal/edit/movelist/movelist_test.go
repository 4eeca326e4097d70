package movelist

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestReadsFilesAsSaved(t *testing.T) {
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
		"continued and escaped": "terraform init\nterraform state mv \\\n  t.a \\\n  t.b\n# no more \\\nterraform state mv t.c[0] t.c[\\\"é,\\ x\\;y\\\"]\n",
		"variables": "#!/bin/bash\nset -eu\nTF=/usr/bin/tofu\nKEY='é, x;y'\necho \"at $(date)\"\n$TF state mv -lock=false t.a t.b || exit 1\n" +
			"$TF state mv t.c[0] \"t.c[\\\"$KEY\\\"]\" >log\nterraform plan\nexit 0\n",
		"loop":              "for n in a; do\n  terraform state mv \\\n    t.$n t.b\ndone\nt.c[0] -> t.c[\"é, x;y\"]\n",
		"prompts":           "```sh\n$ terraform.exe state mv t.a t.b\n$ tfsurgeon mv 't.c[0]' 't.c[\"é, x;y\"]' --yes\n```\n",
		"commented command": "Q3 moves\n# terraform state mv t.x t.y\n// terraform state mv t.x t.y\n" + plain,
		"note of two lines": "from,to,note\nt.a,t.b,\"first\nterraform state mv t.x t.y\"\nt.c[0],t.c[\"é, x;y\"],ticket #12\n",
		"quoted words":      "'t.a' \"t.b\"\n\"t.c[0]\" \"t.c[\\\"é, x;y\\\"]\"\n",
		"PowerShell":        "terraform state mv 't.a' 't.b'\nterraform state mv 't.c[0]' 't.c[\\\"é, x;y\\\"]'\n",
		"shell script":      "#!/bin/sh\nset -e\nterraform state mv t.a t.b\ntofu state mv 't.c[0]' \"t.c[\\\"é, x;y\\\"]\"\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pairs, err := Read("f", []byte(text))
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

func TestNamesBadLines(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                                 "holds no moves",
		"from,to,note\nt.a,,see main.tf\n": "f:2: a row needs both",
		"terraform workspace select prod\nt.a t.b\n":                                  "f:1: this command is not a move",
		"terraform state mv t.a module.m.t.a\nterraform state mv module.m module.n\n": "f:2: this also moves what line 1 put into module.m",
		"terraform state mv t.a 't.b[1]'\nterraform state mv t.b t.c\n":               "f:2: this also moves what line 1 put into t.b",
		"terraform state mv t.a t.b\nterraform state mv t.b t.c\n":                    "f:2: this also moves what line 1 put into t.b",
		"set -en\nterraform state mv t.a t.b\n":                                       "f:1: after this the shell makes no move",
		"cd ../prod\nt.a t.b\n":                                                       "f:1: this command is not a move",
		"terraform import -var a=b t.x i-1\nt.a t.b\n":                                "f:1: this command is not a move",
		"terraform state mv t.a \"t.b[\\\"$ENV\\\"]\"\n":                              "f:1: $ENV has no value in this file",
		"ENV=prod\nt.a t.b[\"$ENV\"]\n":                                               "f:2: a variable is expanded only in a command",
		"\nterraform state mv t.a t.$(cat name)\n":                                    "f:2: the output of a command",
		"export TF_WORKSPACE=prod\nt.a t.b\n":                                         "f:1: TF_WORKSPACE may choose",
		"TF_WORKSPACE=prod terraform state mv t.a t.b\n":                              "f:1: TF_WORKSPACE may choose",
		"terraform -chdir=prod state mv t.a t.b\n":                                    "f:1: this command is not a move",
		"terraform init -backend-config=prod.hcl\nt.a t.b\n":                          "f:1: this command chooses a state",
		"terraform state mv -state-out=b.tfstate t.a t.b\n":                           "f:1: -state-out cannot be given",
		"terraform state mv -dry-run t.a t.b\n":                                       "f:1: -dry-run cannot be given",
		"terraform state mv t.a t.b && terraform state rm t.c\n":                      "f:1: this command is not a move",
		"terraform state mv t.a t.b || terraform state mv t.c t.b\n":                  "f:1: this move is made only if",
		"terraform state mv t.a t.b\nexit\nterraform state mv t.c t.d\n":              "f:2: exit decides which moves are made",
		"terraform state mv t.a t.b[\\\"x y\\\"]\n":                                   "f:1: a move takes a source and a destination",
		"#!/bin/sh\n: <<END\nt.a t.b\nEND\n":                                          "f:3: this line lies inside the command",
		"terraform state mv t.a t.b[\xe9]\n":                                          "f:1: ",
		"terraform\u00a0state\u00a0mv\u00a0t.a\u00a0t.b\n":                            "f:1: this line has no-break spaces",
		"t.a t.b > log\n":            "f:1: ",
		"from,to\n":                  "holds no moves",
		"t.a\nt.b t.c\n":             "f:1: ",
		"t.a t.b\nt.c t.d t.e\n":     "f:2: ",
		"t.a t.b note\nt.c t.d\n":    "f:1: ",
		"t.a t.b\nt.c t.c[\"\xe9\"]": "f:2: this line is not UTF-8",
	} {
		if _, err := Read("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
