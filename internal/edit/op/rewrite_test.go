package op

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

func TestRewriteChangesOnlyWhatWasEdited(t *testing.T) {
	t.Parallel()
	texts := []string{typedValues, flatValues}
	for _, name := range []string{"states/v1", "states/tofu", "damaged/crlf", "damaged/big-numbers", "damaged/future-field", "legacy/aws-011/terraform"} {
		data, err := os.ReadFile(testenv.Fixture(t, filepath.FromSlash(name+".tfstate")))
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, text := range texts {
		state := parseState(t, text)
		editor, _ := state.Edit()
		editor.SetSerial(state.Serial() + 1)
		raised, _ := editor.Bytes()
		o := state.Objects()[0]
		rename := strings.NewReplacer(`"id": "`+o.ID()+`"`, `"id": "é"`, `"id":"`+o.ID()+`"`, `"id":"é"`)
		for rewrite, want := range map[Rewrite]string{
			{}: rename.Replace(string(raised)),
			{Address: o.Addr().String(), Deposed: o.Ref().Deposed}: strings.Replace(string(raised), string(o.JSON()), rename.Replace(string(o.JSON())), 1),
		} {
			original, err := rewrite.Original(state)
			if err != nil {
				t.Fatal(err)
			}
			asNotepadSaves := func(text string) []byte {
				saved, _ := utf16.String(strings.ReplaceAll(text, "\n", "\r\n"))
				return []byte(saved)
			}
			if got, _, err := rewrite.Result(state, asNotepadSaves(string(original)), secret.Policy{}); got != nil || err != nil {
				t.Errorf("%v: saving alone gave %s, %v", rewrite, got, err)
			}
			if got, _, err := rewrite.Result(state, asNotepadSaves(rename.Replace(string(original))), secret.Policy{}); string(got) != want {
				t.Errorf("%v: error %v\n got %s\nwant %s", rewrite, err, got, want)
			}
		}
	}
}

func TestRewriteRefusesWhatTerraformWouldRefuseOrDrop(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, old, edited, err string }{
		{typedValues, `"outputs":{}`, "\n\"outputs\":{,}", "line 2, column 12"},
		{typedValues, `"id":"i"`, `"id":"i","id":"j"`, "given twice"},
		{typedValues, `"name":"a"`, `"name":"a","Name":"a"`, "given twice"},
		{typedValues, `"deposed":"00000001",`, ``, "stored twice"},
		{typedValues, `"name":"a"`, `"name":"a b"`, "not a valid name"},
		{typedValues, `"identity"`, `"colour":1,"identity"`, "unknown field"},
		{typedValues, `"00000001"`, `"1"`, "8 characters"},
		{typedValues, `"instances"`, `"instance"`, "nearest: instances"},
		{typedValues, `"version":4`, `"version":3`, "must stay 4"},
		{typedValues, `"provider[`, `"provide[`, "not a provider address"},
		{typedValues, `"identity"`, `"status":"ok","identity"`, "status"},
		{typedValues, `"get_attr"`, `"attr"`, "get_attr and index"},
		{typedValues, `"note"`, `"nota"`, "nearest: note"},
		{typedValues, `"n":1`, `"n":[]`, "any.n must be a number"},
		{typedValues, `"outputs":{}`, `"outputs":{"o":{"value":1}}`, "valid type"},
		{flatValues, `"tags.a.b":"c"`, `"tags.a.b":"c","tags.d":"e","tags.f":"g"`, "number of entries"},
		{flatValues, `"id":"i",`, ``, "counts as gone"},
		{flatValues, `"c"`, `3`, "must be a string"},
	} {
		saved := strings.Replace(c.text, c.old, c.edited, 1)
		_, _, err := Rewrite{}.Result(parseState(t, c.text), []byte(saved), secret.Policy{Schema: valuesSchemaOf(t)})
		if err == nil || !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: error %v, want %q", c.edited, err, c.err)
		}
	}
}

func TestRewriteOwnsTheHeaderAndAllowsOldFaults(t *testing.T) {
	t.Parallel()
	edit := strings.NewReplacer(`"serial":1`, `"serial":9`, `"lineage":"l",`, ``, `"name":"a"`, `"name":"b"`, `"a","b","c"`, `"c","new","a"`)
	got, notes, err := Rewrite{}.Result(parseState(t, typedValues), []byte(edit.Replace(typedValues)), secret.Policy{Schema: valuesSchemaOf(t)})
	want := strings.NewReplacer(`"serial":1`, `"serial":2`, `"name":"a"`, `"name":"b"`, `"a","b","c"`, `"c","new","a"`).Replace(typedValues)
	if string(got) != want || len(notes) != 2 {
		t.Errorf("error %v, notes %q\n got %s\nwant %s", err, notes, got, want)
	}
}
