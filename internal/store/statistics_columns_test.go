package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARowOfStatisticsThatIsCutShortIsAnError(t *testing.T) {
	written, read := &Statistics{LastAnalyzed: 7, Columns: []Column{Column("first"), Column("second")}}, &Statistics{}
	body := written.body()
	require.NoError(t, read.setBody(body))
	require.Equal(t, written, read)
	for size := range body {
		require.ErrorIs(t, read.setBody(body[:size]), errMalformedStatistics, size)
	}
}
