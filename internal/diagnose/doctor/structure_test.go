package doctor_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	builtinProvider = `"provider":"provider[\"terraform.io/builtin/terraform\"]"`
	instanceA       = `{"schema_version":0,"attributes":{"id":"id-a"}}`
	resourceA       = `{"mode":"managed","type":"terraform_data","name":"a",` + builtinProvider + `,"instances":[` + instanceA + `]}`
	soundState      = `{"version":4,"terraform_version":"1.5.7","serial":7,"lineage":"l","outputs":{"o":{"value":"hunter2","type":"string"}},"resources":[` + resourceA +
		`,{"mode":"managed","type":"terraform_data","name":"b",` + builtinProvider + `,"instances":[` +
		`{"index_key":0,"schema_version":0,"attributes":{"id":"id-b0"},"dependencies":["terraform_data.a"]},` +
		`{"index_key":1,"schema_version":0,"attributes":{"id":"id-b1"}}]}],"check_results":null}`

	legacyA     = `"t_x.a":{"type":"t_x","primary":{"id":"id-a","attributes":{"id":"id-a","l.#":"2","l.0":"p","l.1":"q","m.%":"1","m.hunter2.k":"v"},"meta":{"schema_version":"1"}},"provider":"provider.t"}`
	legacyB     = `"t_x.b.0":{"type":"t_x","primary":{"id":"id-b0"}},"t_x.b.1":{"type":"t_x","primary":{"id":"id-b1"}}`
	soundLegacy = `{"version":3,"serial":7,"lineage":"l","modules":[{"path":["root"],"outputs":{},"resources":{` + legacyA + `,` + legacyB + `}}]}`
)

// fault is a sound state with one replacement.
type fault struct {
	state, old, damaged string
	code                doctor.Code
	answer              string // to a choice
	want                string // in the cured state; "" for exactly the sound one, and "manual" for no cure
}

func inInstance(fields string, code doctor.Code, want string) fault {
	return fault{soundState, `"attributes":{"id":"id-a"}`, `"attributes":{"id":"id-a"},` + fields, code, "", want}
}

func structureFaults() []fault {
	v4, v3 := soundState, soundLegacy
	otherA := strings.Replace(instanceA, "id-a", "id-new", 1)
	otherResource := strings.NewReplacer(`"a"`, `"c"`, "id-a", "id-new").Replace(resourceA)
	return []fault{
		{v4, `"serial":7`, `"serial":7,"serial":3`, doctor.DuplicateKey, "", ""},
		{v4, `"serial":7`, `"serial":1,"serial":7,"serial":3,"serial":5`, doctor.DuplicateKey, "", ""},
		{v4, `"check_results"`, `"resources":[],"check_results"`, doctor.DuplicateKey, "", ""},
		{v4, `"check_results"`, `"resources":null,"check_results"`, doctor.DuplicateKey, "", ""},
		{v4, `"check_results"`, `"resources":[` + otherResource + `,` + resourceA + `],"check_results"`, doctor.DuplicateKey, "", "id-new"},
		{v4, `"id":"id-a"`, `"id":"id-a","input":{"value":{"hunter2":1,"hunter\u0032":2},"type":["map","number"]}`, doctor.DuplicateKey, doctor.KeepLast, `{"hunter\u0032":2}`},
		{v4, `"id":"id-a"`, `"id":"id-a","id":"hunter2"`, doctor.DuplicateKey, doctor.KeepFirst, ""},
		{v4, `]},{"mode"`, `],"mode"`, doctor.DuplicateKey, doctor.KeepBoth, ""},
		{v4, `]},{"index_key":1`, `],"index_key":1`, doctor.DuplicateKey, doctor.KeepBoth, ""},
		{v4, resourceA, resourceA + "," + resourceA + "," + resourceA, doctor.DuplicateResource, "", ""},
		{v4, `,{"index_key":1`, `]},{"mode":"managed","type":"terraform_data","name":"b",` + builtinProvider + `,"instances":[{"index_key":1`, doctor.DuplicateResource, "", ""},
		{v4, resourceA, resourceA + "," + strings.Replace(resourceA, `]",`, `].x",`, 1), doctor.DuplicateResource, "first-provider", ""},
		{v4, resourceA, resourceA + "," + strings.Replace(resourceA, "id-a", "id-new", 1), doctor.DuplicateInstance, doctor.KeepBoth, `"deposed"`},
		{v4, instanceA, instanceA + "," + instanceA, doctor.DuplicateInstance, "", ""},
		{v4, instanceA, instanceA + "," + otherA + "," + strings.Replace(otherA, "new", "third", 1), doctor.DuplicateInstance, doctor.KeepBoth, `"deposed"`},
		{v4, instanceA, `{"attributes":{"id":"none","result":"x"}},{"attributes":{"id":"none","result":"y"}}`, doctor.DuplicateInstance, doctor.KeepBoth, `"deposed"`},
		{v4, instanceA, otherA + "," + instanceA, doctor.DuplicateInstance, doctor.KeepLast, ""},
		{v4, `"resources"`, `"resourcse"`, doctor.MisspeltField, "", ""},
		{v4, `"instances"`, `"instance"`, doctor.MisspeltField, "", ""},
		{v4, `"index_key"`, `"indexKey"`, doctor.MisspeltField, "", ""},
		{v4, `"name"`, `"naem"`, doctor.MisspeltField, "", ""},
		{v4, `"attributes"`, `"Attributes"`, doctor.MiscasedField, "", ""},
		{v4, `"instances"`, `"objects"`, doctor.MissingField, "", "manual"},
		{v4, resourceA, "null," + resourceA + ",{}", doctor.WrongKind, "", ""},
		{v4, builtinProvider + ",", "", doctor.BadProvider, "", ""},
		{v4, `terraform\"]`, `terraform`, doctor.BadProvider, "", ""},
		{v4, `terraform\"]`, `terraform].west`, doctor.BadProvider, `provider["terraform.io/builtin/terraform"]`, ""},
		{v4, `"terraform_data","name":"a",` + builtinProvider, `"aws_vpc","name":"a"`, doctor.BadProvider, "", "manual"},
		{v4, `"version":4,`, ``, doctor.BadVersion, "", ""},
		{v4, `"version":4`, `"version":"4"`, doctor.BadVersion, "", ""},
		{v4, `"version":4`, `"version":3`, doctor.BadVersion, "", ""},
		{v4, `"serial":7`, `"serial":"7"`, doctor.BadSerial, "", ""},
		{v4, `"serial":7`, `"serial":-7`, doctor.BadSerial, "reset", `"serial":0`},
		{v4, `"lineage":"l",`, ``, doctor.BadLineage, "", `"lineage":"`},
		{v4, `1.5.7`, `new`, doctor.BadTerraformVersion, "", `4,"serial"`},
		{v4, `"type":"string"`, `"type":"number"`, doctor.BadOutput, "", ""},
		{v4, `,"type":"string"`, ``, doctor.BadOutput, "", ""},
		{v4, `"managed"`, `"Managed"`, doctor.BadMode, "", ""},
		{v4, `"mode":"managed",`, ``, doctor.BadMode, "managed", ""},
		{v4, `"name":"b"`, `"name":"b c"`, doctor.BadName, "rename", `"b_c"`},
		{v4, `"name":"b"`, `"name":"a "`, doctor.BadName, "", "manual"},
		{v4, `"mode"`, `"module":"m","mode"`, doctor.BadModule, "", "manual"},
		{v4, `"index_key":1`, `"index_key":1.5`, doctor.BadKey, "", ""},
		{v4, `"index_key":1`, `"index_key":[1]`, doctor.BadKey, "", "manual"},
		{v4, `"index_key":1`, `"index_key":"1"`, doctor.MixedKeys, "", "manual"},
		{v4, `"name":"b"`, `"name":"b","each":"map"`, doctor.LeftoverMarker, "", ""},
		{v4, `"id":"id-a"`, `"id":"id-a","input":"74D93920-ED26-11E3-AC10-0800200C9A66"`, doctor.LeftoverMarker, "", `"input":null`},
		{v4, `"schema_version":0`, `"schema_version":"0"`, doctor.WrongKind, "", ""},
		{v4, `"terraform_data.a"`, `"terraform_data.a.*"`, doctor.BadDependency, "", ""},
		{v4, `"terraform_data.a"`, `"module.m",1,"terraform_data.a[0]","t.1x"`, doctor.BadDependency, "", ""},
		{v4, `"terraform_data.a"`, `"t.x","t.y","t.z","terraform_data.a"`, doctor.DanglingDependency, "", ""},
		{v4, `"check_results":null`, `"check_results":[{"object_kind":"resource","config_addr":"?"}]`, doctor.BadCheckResults, "", ""},
		{v4, `"check_results":null`, `"check_results":[{"object_kind":"var","config_addr":"var.v"}]`, doctor.NewerCheckResults, "clear", ""},
		{v4, `hunter2`, "caf\xe9", doctor.NotUTF8, "", "café"},
		{v4, `hunter2`, "é\xe9", doctor.NotUTF8, "replace", "é\ufffd"},
		inInstance(`"dependencies":["terraform_data.b"]`, doctor.DependencyCycle, `"dependencies":[]`),
		inInstance(`"dependencies":["terraform_data.a"]`, doctor.DependencyCycle, `"dependencies":[]`),
		inInstance(`"status":"hunter2"`, doctor.BadStatus, ""),
		inInstance(`"status":"Tainted"`, doctor.BadStatus, `"tainted"`),
		inInstance(`"deposed":"1"`, doctor.BadDeposedKey, `"00000001"`),
		{v4, `"attributes":{"id":"id-a"}`, `"attributes":{"id":"id-a"},"private":"hunter2!"`, doctor.BadPrivate, "drop", ""},
		inInstance(`"private":"bnVsbA"`, doctor.BadPrivate, `"bnVsbA=="`),
		inInstance(`"sensitive_attributes":"id"`, doctor.BadSensitivePath, `[[{"type":"get_attr","value":"id"}]]`),
		inInstance(`"identity":{"a":null,"b":null}`, doctor.NullIdentity, ""),
		inInstance(`"attributes_flat":{"id":"id-a"}`, doctor.LeftoverMarker, ""),
		inInstance(`"create_before_destroy":"true"`, doctor.WrongKind, `:true`),

		{v3, legacyA, legacyA + "," + legacyA, doctor.DuplicateInstance, "", ""},
		{v3, legacyA, strings.ReplaceAll(legacyA, "id-a", "id-new") + "," + legacyA, doctor.DuplicateInstance, doctor.KeepBoth, `"deposed":[{"id":"id-new"`},
		{v3, "," + legacyB, `},"resources":{` + legacyB, doctor.DuplicateKey, "", ""},
		{v3, "," + legacyB, `}},{"path":["root"],"resources":{` + legacyB, doctor.DuplicateModule, "", legacyA + "," + legacyB},
		{v3, `"primary"`, `"primay"`, doctor.MisspeltField, "", ""},
		{v3, `"root"`, `"Root"`, doctor.BadModule, "", ""},
		{v3, `t_x.b.1`, `t_x.b[1]`, doctor.BadKey, "", ""},
		{v3, `t_x.b.1`, `t_x.b`, doctor.MixedKeys, "", "manual"},
		{v3, `"provider.t"`, `"t.${x}"`, doctor.BadProvider, "default-provider", `"provider":""`},
		{v3, `"l.#":"2"`, `"l.#":"1"`, doctor.FlatmapCount, "", ""},
		{v3, `"l.#":"2"`, `"l.#":"99999999999"`, doctor.FlatmapCount, "", ""},
		{v3, `"l.#":"2"`, `"l.#":2`, doctor.WrongKind, "", ""},
		{v3, `"m.%":"1",`, ``, doctor.FlatmapCount, "", ""},
		{v3, `"id":"id-a",`, ``, doctor.MissingField, "", ""},
		{v3, `"l.#"`, `"k":"74D93920-ED26-11E3-AC10-0800200C9A66","l.#"`, doctor.LeftoverMarker, "", ""},
	}
}

func (f fault) text() []byte { return []byte(strings.Replace(f.state, f.old, f.damaged, 1)) }

func (f fault) cure(t *testing.T, text []byte) *doctor.Outcome {
	t.Helper()
	asked := false
	outcome, _, err := doctor.Recovery{}.Repair(text, func(doctor.Finding) (string, error) { asked = true; return f.answer, nil })
	if err != nil {
		t.Fatal(err)
	}
	if asked != (f.answer != "") {
		t.Errorf("asked: %v, with the steps %v", asked, outcome.Steps)
	}
	return outcome
}

func TestStructureFaultsAreFoundAndCured(t *testing.T) {
	t.Parallel()
	for _, f := range structureFaults() {
		t.Run(string(f.code), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("after %s became %s", f.old, f.damaged)
				}
			}()
			findings := doctor.Examine(f.text()).Findings
			if !slices.ContainsFunc(findings, func(found doctor.Finding) bool { return found.Code == f.code && found.Line == 1 }) {
				t.Errorf("found %v", findings)
			}
			if printed, _ := json.Marshal(findings); bytes.Contains(printed, []byte("hunter")) {
				t.Errorf("a value is in %s", printed)
			}
			outcome := f.cure(t, f.text())
			if f.want == "manual" {
				if doctor.Healthy(outcome.Remaining.Findings) || !bytes.Contains(outcome.Data, []byte(f.damaged)) {
					t.Errorf("cured to %s", outcome.Data)
				}
				return
			}
			if got := string(outcome.Data); len(outcome.Remaining.Findings) > 0 || !strings.Contains(got, f.want) || f.want == "" && got != f.state {
				t.Errorf("cured to %s\nleaving %v", got, outcome.Remaining.Findings)
			}
			if loses := f.answer == doctor.KeepFirst || f.answer == doctor.KeepLast || f.answer == "drop"; loses != (len(outcome.Dropped) > 0) {
				t.Errorf("dropped %q", outcome.Dropped)
			} else if before, after := objectIDs(f.text()), objectIDs(outcome.Data); !loses && !slices.Equal(before, after) {
				t.Errorf("the ids %v became %v", before, after)
			}
			indented := jsonspan.Indented("  ").Format
			if got := f.cure(t, indented(f.text())).Data; f.want == "" && !bytes.Equal(got, indented([]byte(f.state))) {
				t.Errorf("the layout became\n%s", got)
			}
		})
	}
}

func TestNoTwoFaultsTogetherLoseAnObject(t *testing.T) {
	t.Parallel()
	keepBoth := func(f doctor.Finding) (string, error) {
		if len(f.Options[0].Fix.Drops) > 0 {
			return "", nil
		}
		return f.Options[0].Name, nil
	}
	for _, a := range structureFaults() {
		for _, b := range structureFaults() {
			text := []byte(strings.Replace(string(a.text()), b.old, b.damaged, 1))
			if a.state != b.state || jsonspan.Validate(text) != nil {
				continue
			}
			outcome, _, err := doctor.Recovery{}.Repair(text, keepBoth)
			if err != nil {
				t.Errorf("%v: %s", err, text)
			} else if outcome.Remaining.State == nil && doctor.Healthy(outcome.Remaining.Findings) ||
				jsonspan.Validate(outcome.Data) != nil || !slices.Equal(objectIDs(text), objectIDs(outcome.Data)) {
				t.Errorf("%s\nbecame %s", text, outcome.Data)
			}
		}
	}
}

func TestAnEntryForEachInstanceIsJoined(t *testing.T) {
	t.Parallel()
	entries := make([]string, 1000)
	for i := range entries {
		entries[i] = strings.Replace(resourceA, `{"schema`, fmt.Sprintf(`{"index_key":%d,"schema`, i), 1)
	}
	outcome, _, err := doctor.Recovery{}.Repair([]byte(strings.Replace(soundState, resourceA, strings.Join(entries, ","), 1)), nil)
	if err != nil {
		t.Fatal(err)
	}
	if left := outcome.Remaining; len(left.Findings) > 0 || len(left.State.Objects()) != len(entries)+2 {
		t.Errorf("%d objects, and %v", len(left.State.Objects()), left.Findings)
	}
}

func objectIDs(text []byte) (ids []string) {
	for _, rest := range strings.Split(string(text), `"id-`)[1:] {
		id, _, _ := strings.Cut(rest, `"`)
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Terraform's own reading of a cured state must hold every object, and it must be able to plan their destruction.
func TestCuredStatesLoadInTerraform(t *testing.T) {
	t.Parallel()
	project, done := testenv.NewProject(t, "terraform", map[string]string{"main.tf": ""}), map[string]bool{}
	for _, f := range structureFaults() {
		if f.want == "manual" {
			continue
		}
		cured := f.cure(t, f.text()).Data
		if done[string(cured)] {
			continue
		}
		done[string(cured)] = true
		project.Write("terraform.tfstate", string(cured))
		pulled := project.Run("state", "pull")
		if got, want := objectIDs([]byte(pulled.Stdout)), objectIDs(cured); !slices.Equal(got, want) {
			t.Errorf("%s: Terraform reads %v, want %v\n%s", f.damaged, got, want, pulled.Stderr)
		}
		if f.code == doctor.DependencyCycle {
			project.MustRun("plan")
			project.Write("terraform.tfstate", string(f.text()))
			if plan := project.Run("plan"); !strings.Contains(plan.Stderr, "Error") {
				t.Errorf("%s: Terraform plans it uncured", f.damaged)
			}
		}
	}
}

func TestEverythingIsReportedAtOnce(t *testing.T) {
	t.Parallel()
	damage := strings.NewReplacer(`"serial":7`, `"serial":"7"`, `"mode":"managed","type":"terraform_data","name":"a"`, `"mode":"manged","type":"terraform_data","name":"a"`,
		`"index_key":1,`, `"index_key":1,"status":"ok",`, `"terraform_data.a"`, `"terraform_data.a.*"`)
	var got []string
	for _, f := range doctor.Examine(jsonspan.Indented("  ").Format([]byte(damage.Replace(soundState)))).Findings {
		got = append(got, fmt.Sprint(f.Code, " ", f.Where()))
	}
	want := []string{"bad-serial line 4", "bad-mode terraform_data.a, line 14", "bad-dependency terraform_data.b[0], line 40", "bad-status terraform_data.b[1], line 45"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCopiesOfOneObjectAreNotDeposed(t *testing.T) {
	t.Parallel()
	text := strings.Replace(soundState, instanceA, instanceA+`,{"attributes":{"id":"id-a","input":null}}`, 1)
	outcome, _, err := doctor.Recovery{}.Repair([]byte(text), nil)
	if err != nil || string(outcome.Data) != text {
		t.Fatalf("an open choice changed the state: %v", err)
	}
	var names []string
	for _, o := range outcome.Remaining.Findings[0].Options {
		names = append(names, o.Name)
	}
	if !slices.Equal(names, []string{doctor.KeepFirst, doctor.KeepLast}) {
		t.Errorf("the options are %v", names)
	}
}

func TestSoundStructureIsQuiet(t *testing.T) {
	t.Parallel()
	texts := map[string][]byte{"v4": []byte(soundState), "v3": []byte(soundLegacy)}
	texts["new fields"] = []byte(strings.NewReplacer(`"serial":7`, `"serial":7,"serials":2,"future":{}`, `"index_key":0`, `"index_key":0,"generation":1`).Replace(soundState))
	texts["unstored dependencies"] = []byte(strings.Replace(soundState, `"terraform_data.a"`, `"data.t.x","module.m.ephemeral.t.x"`, 1))
	texts["padded provider"] = []byte(strings.Replace(soundState, `provider[`, `provider [ `, 1))
	paths, _ := filepath.Glob(filepath.Join(testenv.Fixture(t, "legacy"), "*", "terraform.tfstate"))
	for _, path := range append(paths, testenv.Fixture(t, "damaged/clean.tfstate")) {
		texts[path], _ = os.ReadFile(path)
	}
	for name, text := range texts {
		if findings := doctor.Examine(text).Findings; len(findings) > 0 {
			t.Errorf("%s: %v", name, findings)
		}
	}
}

func TestPublicStatesKeepTheirObjects(t *testing.T) {
	t.Parallel()
	err := filepath.WalkDir(testenv.Shared(t, "data/public"), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		state, notState := statefile.Parse(data)
		if notState != nil {
			return err
		}
		for _, f := range doctor.Structure(state) {
			t.Logf("%s: %s %s %s", path, f.Severity, f.Code, f)
		}
		outcome, _, err := doctor.Recovery{}.Repair(data, nil)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, o := range state.Objects() {
			if outcome.Remaining.State.Object(o.Ref()) == nil {
				t.Errorf("%s: %s is lost", path, o.Ref())
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Whatever the JSON, cures settle and leave JSON.
func FuzzStructure(f *testing.F) {
	faults := structureFaults()
	for i, a := range faults {
		b := faults[(i*7+3)%len(faults)]
		f.Add([]byte(strings.Replace(string(a.text()), b.old, b.damaged, 1)), uint8(i))
	}
	f.Add([]byte(`{"resources":[{"provider":"provider[\"`+"\xa8"+`/a/b\"]"}]}`), uint8(0))
	f.Fuzz(func(t *testing.T, text []byte, pick uint8) {
		if jsonspan.Validate(text) != nil {
			return
		}
		outcome, _, err := doctor.Recovery{}.Repair(text, func(f doctor.Finding) (string, error) { return f.Options[int(pick)%len(f.Options)].Name, nil })
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range outcome.Steps {
			if step.Finding.Fix != nil && len(step.Drops) > 0 {
				t.Errorf("a safe cure drops %v", step.Drops)
			}
		}
		if err := jsonspan.Validate(outcome.Data); err != nil {
			t.Fatalf("%v: %s", err, outcome.Data)
		}
	})
}

func BenchmarkStructure(b *testing.B) {
	resources := make([]string, 100_000)
	for i := range resources {
		resources[i] = strings.Replace(resourceA, `"a"`, fmt.Sprintf(`"r%06d"`, i), 1)
	}
	state, err := statefile.Parse([]byte(strings.Replace(soundState, resourceA, resourceA+","+strings.Join(resources, ","), 1)))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		doctor.Structure(state)
	}
}
