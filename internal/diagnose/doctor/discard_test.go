package doctor_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

func keepLast(doctor.Finding) (string, error) { return doctor.KeepLast, nil }

func TestADroppedValueIsNamedUnlessSecret(t *testing.T) {
	t.Parallel()
	const id, masked = `"id":"id-a"}`, "the first value, (sensitive)"
	attributes := func(members string) string { return strings.Replace(soundState, id, `"id":"id-a",`+members+"}", 1) }
	marked := func(members, path string) string {
		return strings.Replace(soundState, id, `"id":"id-a",`+members+`},"sensitive_attributes":[[{"type":"get_attr","value":"m"}`+path+`]]`, 1)
	}
	const keyK = `,{"type":"index","value":{"value":"k","type":"string"}}`
	for text, want := range map[string]string{
		attributes(`"size":"old","size":"new"`):                                                              `the first value, "size": "old"`,
		attributes(`"tags":{"Name":"old","Name":"new"}`):                                                     `the first value, "Name": "old"`,
		attributes(`"password":"hush","password":null`):                                                      masked,
		attributes(`"m":{"password":{"k":"hush","k":"new"}}`):                                                masked,
		attributes(`"env":[{"name":"DB_PASSWORD","value":"hush","value":"new"}]`):                            masked,
		attributes(`"url":"https://u:hush@h.invalid","url":"new"`):                                           masked,
		marked(`"m":"hush","m":"new"`, ""):                                                                   masked,
		marked(`"m":{"k":"hush"},"m":{}`, keyK):                                                              masked,
		marked(`"m":{"k":"hush","k":null}`, keyK):                                                            masked,
		strings.Replace(soundState, id, id+`,"private":"hush","private":"e30="`, 1):                          masked,
		strings.Replace(soundState, `"o":`, `"o":{"value":"old","type":"string"},"o":`, 1):                   `the first value, "o": {"value":"old","type":"string"}`,
		strings.Replace(soundState, `"value":`, `"sensitive":true,"value":"hush","value":`, 1):               masked,
		strings.Replace(soundState, `"o":`, `"o":{"value":"hush","type":"string","sensitive":true},"o":`, 1): masked,
		strings.Replace(soundLegacy, `"l.0":`, `"l.0":"old","l.0":`, 1):                                      `the first value, "l.0": "old"`,
	} {
		outcome, _, err := doctor.Recovery{}.Repair([]byte(text), keepLast)
		if err != nil || len(outcome.Steps) != 1 {
			t.Fatalf("%v, %+v: %s", err, outcome, text)
		}
		if outcome.NameValues(secret.Policy{}); !slices.Equal(outcome.Steps[0].Drops, []string{want}) {
			t.Errorf("got %q, want %q: %s", outcome.Steps[0].Drops, want, text)
		}
		if outcome.NameValues(secret.Policy{Reveal: true}); want == masked && !strings.Contains(outcome.Steps[0].Drops[0], "hush") {
			t.Errorf("not revealed: %q", outcome.Steps[0].Drops)
		}
	}
}

func TestTheValueThatIsKeptIsTheOneTerraformReads(t *testing.T) {
	t.Parallel()
	text := strings.NewReplacer(
		`"id":"id-a"}`, `"id":"id-a","input":{"value":"old","type":"string"},"input":{"value":{"k":"old","k":"new"},"type":["map","string"]},`+
			`"output":{"value":"old","type":"string"},"output":null}`,
		`"o":`, `"p":{"value":"old","type":"string"},"p":{"value":"old","value":"new","type":"string"},"o":`,
		`"id":"id-b1"}`, `"id":"id-b1"},"identity_schema_version":3,"identity_schema_version":null`,
	).Replace(soundState)
	outcome, _, err := doctor.Recovery{}.Repair([]byte(text), keepLast)
	if err != nil || len(outcome.Remaining.Findings) > 0 || strings.Contains(string(outcome.Data), "old") {
		t.Fatalf("%v: %s", err, outcome.Data)
	}
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "", "before": text, "after": string(outcome.Data)})
	if before, after := p.MustRun("show", "-json", "before").Stdout, p.MustRun("show", "-json", "after").Stdout; before != after || !strings.Contains(after, `"k":"new"`) {
		t.Errorf("Terraform read\n%s\nand now reads\n%s", before, after)
	}
	p.Write("terraform.tfstate", text)
	if pulled := p.MustRun("state", "pull").Stdout; !regexp.MustCompile(`"identity_schema_version": ?3`).MatchString(pulled) || !strings.Contains(string(outcome.Data), `"identity_schema_version":3`) {
		t.Errorf("a later null must leave the number: Terraform has\n%s\nand the cure\n%s", pulled, outcome.Data)
	}
}

func TestExplanationsSayMoreThanTheirHeadings(t *testing.T) {
	t.Parallel()
	var texts [][]byte
	for _, f := range structureFaults() {
		texts = append(texts, f.text())
	}
	paths, _ := filepath.Glob(testenv.Fixture(t, "damaged") + "/*.tfstate")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	words := func(text string) []string { return regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(text), -1) }
	for _, text := range texts {
		for _, f := range doctor.Examine(text).Findings {
			heading := words(f.Code.Meaning())
			if news := slices.DeleteFunc(words(f.Explanation), func(w string) bool { return slices.Contains(heading, w) }); len(news) < 3 {
				t.Errorf("%s: %q only repeats %q", f.Code, f.Explanation, f.Code.Meaning())
			}
		}
	}
}
