package s3

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
)

type attributes = map[string]types.AttributeValue

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

// textOf is "" for anything but a string.
func textOf(value types.AttributeValue) string {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

// row is an item of the lock table, which has one attribute besides its key. Its methods return the SDK's errors.
type row struct {
	client               *dynamodb.Client
	table, id, attribute string
}

func (r row) String() string { return "row " + r.id + " of DynamoDB table " + r.table }

func (r row) key() attributes { return attributes{"LockID": text(r.id)} }

// get returns a nil value for a row without the attribute.
func (r row) get(ctx context.Context) (value types.AttributeValue, exists bool, err error) {
	out, err := r.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &r.table, Key: r.key(), ConsistentRead: new(true)})
	if err != nil {
		return nil, false, err
	}
	return out.Item[r.attribute], len(out.Item) > 0, nil
}

// put stores value, on a condition unless that is "".
func (r row) put(ctx context.Context, value, condition string, options ...func(*dynamodb.Options)) error {
	item := r.key()
	item[r.attribute] = text(value)
	_, err := r.client.PutItem(ctx, &dynamodb.PutItemInput{TableName: &r.table, Item: item, ConditionExpression: awsaccess.Optional(condition)}, options...)
	return err
}

const rowAbsent = "attribute_not_exists(LockID)"

// deleteHolding deletes the row only while it holds value. A row that is gone already is no failure.
func (r row) deleteHolding(ctx context.Context, value types.AttributeValue) error {
	in := &dynamodb.DeleteItemInput{
		TableName: &r.table, Key: r.key(),
		ConditionExpression: new("attribute_not_exists(#a)"), ExpressionAttributeNames: map[string]string{"#a": r.attribute},
	}
	if value != nil {
		in.ConditionExpression = new(rowAbsent + " OR #a = :value")
		in.ExpressionAttributeValues = attributes{":value": value}
	}
	_, err := r.client.DeleteItem(ctx, in)
	return err
}
