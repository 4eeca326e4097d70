package importid

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
)

// subjectOf takes every value for a required argument.
func subjectOf(t *testing.T, resourceType, values string) Subject {
	var decoded map[string]json.RawMessage
	if err := json.Unmarshal([]byte(values), &decoded); err != nil {
		t.Fatal(err)
	}
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
	for name := range decoded {
		schema.Attributes[name] = &tfjson.SchemaAttribute{Required: true}
	}
	return Subject{Type: resourceType, Schema: schema, Values: []byte(values), Sensitive: map[string]bool{"password": true}}
}

func idsOf(candidates []Candidate) (ids []string) {
	for _, c := range candidates {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestAnErrorRevealsTheFormat(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ resourceType, values, message, want string }{
		{"x_user_policy", `{"user": "u", "name": "p", "policy": "{}"}`, "user_policy id must be of the form <user name>:<policy name>", "u:p"},
		{"x_attachment", `{"role": "r", "policy_arn": "a"}`, `unexpected format of ID, expected <role-name>/<policy_arn>`, "r/a"},
		{"x_stage", `{"rest_api_id": "i", "stage_name": "s"}`, `Unexpected format of ID, expected REST-API-ID/STAGE-NAME`, "i/s"},
		{"x_record", `{"zone_id": "z", "name": "n", "type": "A"}`, `unexpected format of ID, expected ZONEID_RECORDNAME_TYPE`, "z_n_A"},
		{"x_association", `{"subnet_id": "s", "route_table_id": "t"}`, `Unexpected format for import. Use 'subnet ID/route-table ID'`, "s/t"},
		{"x_range", `{"min": 1, "max": 9}`, `Invalid import usage: expecting {min},{max}`, "1,9"},
		{"x_login", `{"user": "u", "password": "hunter2"}`, `expected USER:PASSWORD`, ""},
		{"x_stage", `{"stage_name": "s"}`, `expected REST-API-ID/STAGE-NAME`, ""},
		{"x_stage", `{"name": "s"}`, `reading https://api.example/name: access denied`, ""},
	} {
		s := subjectOf(t, c.resourceType, c.values)
		got := ""
		if ids := idsOf(s.fill(s.revealed(c.message))); len(ids) > 0 {
			got = ids[0]
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.message, got, c.want)
		}
	}
}

func TestCandidatesHoldNoSecretAndNoHost(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		resourceType, values string
		want                 []string
	}{
		{"x_db_user", `{"name": "u", "db_id": "d", "password": "hunter2", "host": "h"}`, []string{"u", "d", "d/u", "d:u", "d,u", "d|u"}},
		{"kubernetes_secret", `{"metadata": [{"name": "s"}]}`, []string{"default/s"}},
		{"vault_pki_secret_backend_role", `{"backend": "pki/", "name": "web"}`, []string{"pki/roles/web"}},
	} {
		if diff := cmp.Diff(c.want, idsOf(subjectOf(t, c.resourceType, c.values).Candidates())); diff != "" {
			t.Errorf("%s: %s", c.resourceType, diff)
		}
	}
}

func TestAnIDWithUnderscoresHasSeveralReadings(t *testing.T) {
	t.Parallel()
	want := []map[string]string{{"role": "a", "grant_role": "b_c"}, {"role": "a", "grant_role": "b", "with_admin_option": "c_false"}}
	readings := Readings("postgresql_grant_role", "a_b_c_false")
	for _, reading := range want {
		found := false
		for _, got := range readings {
			found = found || cmp.Equal(got, reading)
		}
		if !found {
			t.Errorf("no %v in %v", reading, readings)
		}
	}
}
