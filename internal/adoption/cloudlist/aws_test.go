package cloudlist

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/awscall"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

func TestAnObjectThatIsGoingHasEnded(t *testing.T) {
	t.Parallel()
	for item, want := range map[string]bool{
		`{"Status":"DELETING"}`:                true,
		`{"status":{"code":"deleted"}}`:        true,
		`{"StackStatus":"DELETE_IN_PROGRESS"}`: true,
		`{"Name":"deleted","State":"ACTIVE"}`:  false,
		`"deleted"`:                            false,
	} {
		if got := hasEnded(jsonspan.Value(item)); got != want {
			t.Errorf("%s: got %t", item, got)
		}
	}
}

func TestAStackHoldsOnlyItsOwnObjects(t *testing.T) {
	t.Parallel()
	resources := stackResources{"web": {"AWS::IAM::Role", "AWS::S3::Bucket", "AWS::RDS::DBCluster"}}
	for name, want := range map[string]bool{
		"aws_iam_role": true, "aws_rds_cluster": true, "aws_s3_bucket": true, "aws_s3_bucket_versioning": true,
		"aws_iam_user": false, "aws_s3_bucket_policy": false, "aws_ecs_cluster": false,
	} {
		if got := resources.hold(Object{Type: name, Values: json.RawMessage(`{"id":"web"}`)}); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestATypeIsListedInFullOrInPart(t *testing.T) {
	t.Parallel()
	const ipSet = "aws_wafv2_ip_set"
	for _, test := range []struct {
		region, account string
		isComplete      bool
	}{{"us-east-1", "1", true}, {"us-east-1", "2", false}, {"us-west-2", "1", false}} {
		w := newWalk(t.Context(), Options{}, nil)
		w.direct["aws"] = &connection{aws: &awscall.Client{Account: "1", Partition: "aws", Region: "eu-west-1"}}
		w.direct["aws.b"] = &connection{aws: &awscall.Client{Account: test.account, Partition: "aws", Region: test.region}}
		for ref := range w.direct {
			w.routes[kind{ref, ipSet}] = known.Calls()[ipSet]
		}
		listing := w.listing()
		isPartly := strings.Contains(listing.WhyPartly[ipSet], "us-east-1")
		if isComplete := len(listing.Complete()) == 1; isComplete != test.isComplete || isPartly == isComplete {
			t.Errorf("%+v: got %+v", test, listing)
		}
	}
}

func TestTheTaggingAPIFailsOnlyWhatWasAskedFor(t *testing.T) {
	t.Parallel()
	w := newWalk(t.Context(), Options{Types: []string{"aws_a"}}, nil)
	tagged := kind{"aws", "aws_a"}
	w.partly[tagged] = true
	w.failTagged("aws", []kind{tagged}, errors.New("denied"))
	if gaps := w.listing().Unlisted; len(gaps) != 1 || gaps[0].Type != "aws_a" || !gaps[0].Failed {
		t.Errorf("got %+v", gaps)
	}
	w.routes[tagged] = []known.Route{{}}
	if w.needsTags(tagged) {
		t.Error("a type with a full route needs the tagging API")
	}
}
