package app

import "testing"

func TestARemoteLocationKeepsItsBucketAndKey(t *testing.T) {
	const s3 = "s3://acme-states/prod/eu-west-1/network/terraform.tfstate?endpoints.s3=http://127.0.0.1:9000"
	for _, c := range []struct {
		location string
		width    int
		want     string
	}{
		{s3, 100, s3},
		{s3, 60, "s3://acme-states/prod/eu-west-1/network/terraform.tfstate"},
		{s3, 53, "acme-states/prod/eu-west-1/network/terraform.tfstate"},
		{s3, 41, "acme-states/prod/eu-west-1…raform.tfstate"},
		{"azurerm://account/container/prod/eu-west-1/network/app.tfstate", 41, "account/container/prod/eu-wes…app.tfstate"},
		{"gs://a-bucket-whose-name-is-as-long-as-a-line/app.tfstate", 31, "a-bucket-…as-a-line/app.tfstate"},
	} {
		r, _ := parseRemote(c.location)
		got, fits := r.fit(c.width)
		if !fits {
			got = r.squeeze(c.width)
		}
		if got != c.want {
			t.Errorf("in %d columns: got %s, want %s", c.width, got, c.want)
		}
	}
}
