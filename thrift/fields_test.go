package idl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMapFieldHasItsNameAndWholeType(t *testing.T) {
	assert.Equal(t, Field{Name: "parameters", Type: "map<string, string>"}, Fields("Table")[9])
	assert.Equal(t, Field{Name: "userPrivileges", Type: "map<string, list<PrivilegeGrantInfo>>"}, Fields("PrincipalPrivilegeSet")[1])
	assert.Equal(t, Field{Name: "partitionSpecs", Type: "map<string, string>"}, Fields("exchange_partition")[1])
}
