package bench

import (
	"cmp"
	"errors"

	"metastore/thrift/hms"
)

var errNoEvents = errors.New("it logs no events; Hive needs its DbNotificationListener for that")

func (s *server) lastEvent() (int64, error) {
	defer s.pause()()
	current, err := s.GetCurrentNotificationEventId(uncancelled)
	if err != nil {
		return 0, err
	}
	if current.EventId == s.firstEvent {
		return 0, errNoEvents
	}
	return current.EventId, nil
}

// eventsAfter checks no more than their order and that they say something: on a server in use, they may be anybody's.
func (s *server) eventsAfter(last int64) (count int, _ error) {
	reply, err := s.GetNextNotification(uncancelled, &hms.NotificationEventRequest{LastEvent: last, MaxEvents: new(int32(several))})
	if err != nil {
		return 0, err
	}
	for _, event := range reply.Events {
		err = cmp.Or(err, expect("an event's being in order and having a message", event.EventId > last && event.Message != "", true))
		last = event.EventId
	}
	return len(reply.Events), err
}

func (s *server) pollEvents() error {
	last, err := s.lastEvent()
	if err == nil {
		_, err = s.eventsAfter(last)
	}
	return err
}

func (s *server) fetchEvents() error {
	if _, err := s.lastEvent(); err != nil {
		return err
	}
	count, err := s.eventsAfter(s.firstEvent + s.random.Int64N(several))
	return cmp.Or(err, expect("the number of events", count, several))
}
