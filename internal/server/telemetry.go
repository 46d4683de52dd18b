package server

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// telemetry is the server's own metrics. No label comes from a request, so their number is bounded.
type telemetry struct {
	handler    http.Handler
	requests   *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	steps      *prometheus.CounterVec
	panics     prometheus.Counter
	frameBytes prometheus.Counter
}

func newTelemetry(s *Server) *telemetry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), quotaCollector{s})
	with := promauto.With(registry)
	return &telemetry{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "retick_requests_total", Help: "Requests answered.",
		}, []string{"route", "code"}),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "retick_request_duration_seconds", Help: "Time from a request's header to the end of its answer.",
			Buckets: prometheus.ExponentialBuckets(1e-4, 4, 10),
		}, []string{"route"}),
		steps: with.NewCounterVec(prometheus.CounterOpts{
			Name: "retick_steps_total", Help: "Steps run, not counting those replayed to seek or export.",
		}, []string{"tenant"}),
		panics: with.NewCounter(prometheus.CounterOpts{
			Name: "retick_model_panics_total", Help: "Panics in a model.",
		}),
		frameBytes: with.NewCounter(prometheus.CounterOpts{
			Name: "retick_frames_read_bytes_total", Help: "Bytes of Parquet that the frame route has read.",
		}),
	}
}

// observer returns what counts a route's requests. The usual case looks up no labels.
func (t *telemetry) observer(route string) func(status int, took time.Duration) {
	duration := sync.OnceValue(func() prometheus.Observer { return t.durations.WithLabelValues(route) })
	succeeded := sync.OnceValue(func() prometheus.Counter { return t.requests.WithLabelValues(route, "200") })
	return func(status int, took time.Duration) {
		duration().Observe(took.Seconds())
		if status == http.StatusOK {
			succeeded().Inc()
		} else {
			t.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

// quotaCollector reports each tenant's meters when they are asked for.
type quotaCollector struct{ server *Server }

var (
	usedDesc  = prometheus.NewDesc("retick_quota_used", "What a tenant uses of a quota.", []string{"tenant", "quota"}, nil)
	limitDesc = prometheus.NewDesc("retick_quota_limit", "The limit of a tenant's quota.", []string{"tenant", "quota"}, nil)
)

func (quotaCollector) Describe(out chan<- *prometheus.Desc) {
	out <- usedDesc
	out <- limitDesc
}

func (u quotaCollector) Collect(out chan<- prometheus.Metric) {
	for _, t := range u.server.allTenants() {
		for name, m := range map[string]*meter{
			"simulations": &t.count, "memory_bytes": &t.memory, "disk_bytes": &t.disk, "connections": &t.connections,
		} {
			out <- prometheus.MustNewConstMetric(usedDesc, prometheus.GaugeValue, float64(m.used.Load()), t.name, name)
			out <- prometheus.MustNewConstMetric(limitDesc, prometheus.GaugeValue, float64(m.limit), t.name, name)
		}
	}
}
