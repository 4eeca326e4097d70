package applylog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func summary(log *Log) (lines []string) {
	for addr, attempts := range log.Creations {
		for i, c := range attempts {
			line := fmt.Sprintf("%s #%d %s %s=%s", addr, i, c.Status, c.IDKey, c.ID)
			if c.Truncated != "" {
				line += " truncated"
			}
			if c.Stored {
				line += " stored"
			}
			if c.Destroyed {
				line += " destroyed"
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func hook(kind, action, addr, id string) string {
	return fmt.Sprintf(`{"@level":"info","@message":"x.y: Creating...","hook":{"resource":{"addr":%q},"action":%q,"id_key":"id","id_value":%q},"type":"apply_%s"}`+"\n", addr, action, id, kind)
}

func TestParse(t *testing.T) {
	const done = "a.b: Creating...\r\na.b: Creation complete after 1m2s [id=one]\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(done)
	one := []string{"a.b #0 completed id=one"}
	for name, test := range map[string]struct {
		log  string
		want []string
	}{
		"CRLF":          {done, one},
		"UTF-16":        {wide, one},
		"colours":       {"2026-01-02T03:04:05.678Z \x1b[0m\x1b[1ma.b: Creation complete after 0s [id=one]\x1b[0m\n", one},
		"prefixes":      {"\x1b_bk;t=1\x0712:00:01.5 STDOUT [envs/eu.prod] tofu: a.b: Creation complete after 0s [id=one]", one},
		"web page":      {strings.ReplaceAll(done, " ", "\u00a0"), one},
		"code page":     {"a.b: Creation complete after 0s [id=caf\xe9]", []string{"a.b #0 completed id= truncated"}},
		"0.11":          {"a.b: Creation complete after 0s (ID: one)", one},
		"name":          {"a.b: Creation complete after 0s [name=n]", []string{"a.b #0 completed name=n"}},
		"placeholder":   {"a.b: Creation complete after 0s [id=none]", []string{"a.b #0 completed ="}},
		"cut line":      {"a.b: Creation complete after 0s [id=on", []string{"a.b #0 completed ="}},
		"cut beginning": {"a.b: Still creating... [10s elapsed]\na.b: Still creating... [20s elapsed]", []string{"a.b #0 started ="}},
		"brackets": {`[ci] module.m["x y.z"].a.b["k] c.d: Creating..."]: Creation complete after 0s [id=l[0] [x]]`,
			[]string{`module.m["x y.z"].a.b["k] c.d: Creating..."] #0 completed id=l[0] [x]`}},
		"truncated": {"a.b: Creation complete after 0s (ID: " + strings.Repeat("x", 39) + "..." + strings.Repeat("y", 38) + ")",
			[]string{"a.b #0 completed id= truncated"}},
		"masked":      {"a.b: Creation complete after 0s [id=arn:aws:iam::***:policy/p]", []string{"a.b #0 completed id= truncated"}},
		"provisioner": {"a.b: Creating...\na.b (local-exec): c.d: Creating...", []string{"a.b #0 started ="}},
		"error": {"a.b: Creating...\na.c: Creating...\n│ Warning: w\n│   with a.c,\n│ Error: e\n│   with a.b,\n",
			[]string{"a.b #0 failed =", "a.c #0 started ="}},
		"finished after a kill": {done + "a.c: Creation complete after 0s [id=two]\nApply complete! Resources: 3 imported, 1 added, 0 changed.",
			[]string{one[0], "a.c #0 completed id=two stored"}},
		"a provisioner's apply": {done + "a.c (local-exec): Apply complete! Resources: 1 added", one},
		"two applies":           {done + "a.b: Creating...\n", []string{one[0], "a.b #1 started ="}},
		"destroyed": {done + "a.b: Destroying... [id=one]\na.b: Destruction complete after 0s\na.c: Destroying... [id=c]",
			[]string{one[0] + " destroyed"}},
		"deposed": {done + "a.b (deposed object 1a2b): Destroying... [id=old]\na.b: Destruction complete after 0s",
			[]string{one[0]}},
		"JSON": {"12:00 " + hook("start", "create", "a.b", "") + hook("complete", "create", "a.b", "one") + hook("errored", "create", `a.c["k"]`, "") +
			hook("start", "delete", "a.b", "one") + hook("complete", "delete", "a.b", "") + hook("complete", "read", "data.a.e", "e") + hook("start", "create", "a.f", "")[:60],
			[]string{one[0] + " destroyed", `a.c["k"] #0 failed =`}},
	} {
		t.Run(name, func(t *testing.T) {
			log, err := Parse([]byte(test.log))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, summary(log)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestParseRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "Plan: 1 to add", `{"version": 4}`} {
		if _, err := Parse([]byte(text)); !errors.Is(err, ErrNoApply) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
