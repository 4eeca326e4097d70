package statefile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func upgradeText(t testing.TB, text string, opts statefile.UpgradeOptions) (*statefile.State, []statefile.UpgradeNote, error) {
	t.Helper()
	state, err := statefile.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return statefile.Upgrade(state, opts)
}

func TestUpgradeWritesTerraformsLayout(t *testing.T) {
	t.Parallel()
	const header = `{"version":4,"terraform_version":%q,"serial":8,"lineage":%q,`
	for name, c := range map[string]struct {
		old, want string
		opts      statefile.UpgradeOptions
		notes     []string
	}{
		"version 1": {
			old: `{"version":1,"serial":7,"remote":{"type":"s3"},"modules":[
				{"path":["root"],"outputs":{"o":"<"},"resources":{
					"x_a.b.10":{"primary":null,"tainted":[{"id":"t1"},{"id":"t2"}]},
					"x_a.b.2":{"provider":"x.west","depends_on":["module.m"],"primary":{"id":"p","meta":{"schema_version":"2","k":"v"},
						"attributes":{"tags.#":"1","tags.a.b":"c","none.#":"0","l.#":"1","l.0":"kept","l.1":"stale"}}}}},
				{"path":["root","m","n"],"outputs":{"inner":"1"},"resources":{"y_c.d":{"primary":{"id":"q"}}}}]}`,
			opts: statefile.UpgradeOptions{KeepFlat: true, Sources: map[string]string{"y": "example.com/acme/why"}},
			want: fmt.Sprintf(header, "0.0.0", "") + `"outputs":{"o":{"value":"\u003c","type":"string"}},"resources":[
				{"mode":"managed","type":"x_a","name":"b","provider":"provider[\"registry.terraform.io/hashicorp/x\"].west","instances":[
					{"index_key":2,"schema_version":2,"attributes_flat":{"id":"p","l.#":"1","l.0":"kept","tags.%":"1","tags.a.b":"c"},
						"sensitive_attributes":[],"private":"eyJrIjoidiJ9","dependencies":["module.m.module.n.y_c.d"]},
					{"index_key":10,"status":"tainted","schema_version":0,"attributes_flat":{"id":"t1"},"sensitive_attributes":[]},
					{"index_key":10,"status":"tainted","deposed":"00000001","schema_version":0,"attributes_flat":{"id":"t2"},"sensitive_attributes":[]}]},
				{"module":"module.m.module.n","mode":"managed","type":"y_c","name":"d","provider":"module.m.module.n.provider[\"example.com/acme/why\"]","instances":[
					{"schema_version":0,"attributes_flat":{"id":"q"},"sensitive_attributes":[]}]}],"check_results":null}`,
			notes: []string{"no lineage", `Dropped "remote"`, "module.m.module.n.inner", "Kept tainted", "hashicorp/x, the default"},
		},
		"version 3": {
			old: `{"version":3,"terraform_version":"0.11.14","serial":7,"lineage":"l","modules":[{"path":["root"],
				"outputs":{"o":{"sensitive":true,"type":"list","value":["a",{"k":"v"}]}},"resources":{
					"data.x_d.d":{"depends_on":["x_a.first.*"],"primary":{"id":"d"}},
					"x_a.1st":{"primary":{"id":"0"}},
					"x_a.first":{"primary":{"id":"1","attributes":{"s.#":"1","s.123.port":"80","u":"74D93920-ED26-11E3-AC10-0800200C9A66"}}},
					"x_a.last":{"depends_on":["data.x_d.d","x_a.gone","x_a.1st"],"deposed":[{"id":"2"}]}}}]}`,
			want: fmt.Sprintf(header, "0.11.14", "l") + `"outputs":{"o":{"value":["a",{"k":"v"}],"type":["tuple",["string",["map","string"]]],"sensitive":true}},"resources":[
				{"mode":"managed","type":"x_a","name":"1st","provider":"provider[\"registry.terraform.io/hashicorp/x\"]","instances":[
					{"schema_version":0,"attributes":{"id":"0"},"sensitive_attributes":[]}]},
				{"mode":"managed","type":"x_a","name":"first","provider":"provider[\"registry.terraform.io/hashicorp/x\"]","instances":[
					{"schema_version":0,"attributes":{"id":"1","s":[{"port":"80"}]},"sensitive_attributes":[]}]},
				{"mode":"managed","type":"x_a","name":"last","provider":"provider[\"registry.terraform.io/hashicorp/x\"]","instances":[
					{"deposed":"00000001","schema_version":0,"attributes":{"id":"2"},"sensitive_attributes":[],"dependencies":["x_a.first"]}]}],"check_results":null}`,
			notes: []string{"data.x_d.d", "never known", "starts with a digit"},
		},
		"Terraform 0.12": {
			old: fmt.Sprintf(`{"version":4,"terraform_version":"0.12.5","serial":7,"lineage":"l","extra":1,"outputs":{},"resources":[%s,%s]}`,
				`{"module":"module.m","mode":"managed","type":"x_a","name":"b","each":"list","provider":"provider.x","instances":[
					{"index_key":0,"schema_version":1,"attributes":{"n":1.50},"private":"bnVsbA==","depends_on":["x_a.a[0]"],"more":2}]}`,
				`{"module":"module.m","mode":"managed","type":"x_a","name":"a","provider":"provider[\"registry.terraform.io/-/x\"]","instances":[{"attributes":{}}]}`),
			want: fmt.Sprintf(header, "0.12.5", "l") + `"outputs":{},"resources":[
				{"module":"module.m","mode":"managed","type":"x_a","name":"a","provider":"provider[\"registry.terraform.io/hashicorp/x\"]","instances":[{"attributes":{}}]},
				{"module":"module.m","mode":"managed","type":"x_a","name":"b","provider":"provider[\"registry.terraform.io/hashicorp/x\"]","instances":[
					{"index_key":0,"schema_version":1,"attributes":{"n":1.50},"private":"bnVsbA==","dependencies":["module.m.x_a.a"],"more":2}]}],"check_results":null,"extra":1}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			state, notes, err := upgradeText(t, c.old, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			var want bytes.Buffer
			if err := json.Indent(&want, []byte(c.want+"\n"), "", "  "); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want.String(), string(state.Bytes())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for _, text := range c.notes {
				if !strings.Contains(fmt.Sprint(notes), text) {
					t.Errorf("want %q in %v", text, notes)
				}
			}
			if again, _, err := statefile.Upgrade(state, c.opts); again != state || err != nil {
				t.Errorf("the result is not up to date: %v", err)
			}
		})
	}
}

func TestUpgradeRefusesWhatTerraformCouldNotLoad(t *testing.T) {
	t.Parallel()
	for cause, module := range map[string]string{
		"starts with a digit": `"path":["root","1a"],"resources":{"x_a.b":{"primary":{"id":"1"}}}`,
		"schema_version":      `"resources":{"x_a.b":{"primary":{"id":"1","meta":{"schema_version":"two"}}}}`,
		"not a provider":      `"resources":{"x_a.b":{"provider":"x.${var.a}","primary":{"id":"1"}}}`,
		"stored twice":        `"resources":{"x_a.b":{"primary":{"id":"1"}},"x_a.b":{"primary":{"id":"2"}}}`,
	} {
		if _, _, err := upgradeText(t, `{"version":3,"modules":[{`+module+`}]}`, statefile.UpgradeOptions{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

// The time for each object stays level as the state grows.
func BenchmarkUpgrade(b *testing.B) {
	for _, size := range []int{1000, 10000, 100000} {
		entries := make([]string, size)
		for i := range entries {
			entries[i] = fmt.Sprintf(`"x_a.r%d":{"provider":"provider.x","depends_on":["x_a.r%d"],"primary":{"id":"%[1]d","attributes":{"tags.%%":"1","tags.a":"b"}}}`, i, i/2)
		}
		text := `{"version":3,"modules":[{"resources":{` + strings.Join(entries, ",") + `}}]}`
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := upgradeText(b, text, statefile.UpgradeOptions{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/object")
		})
	}
}
