# Builds the examples against an installed libtkgcn. `make STATIC=1` links its archives.

ifdef STATIC
# A linker takes the shared library where it finds both, so the archives are named in full.
libraries = $(patsubst -ltkgc%,-l:libtkgc%.a,$(shell pkg-config --static --libs $1))
else
libraries = $(shell pkg-config --libs $1) -Wl,-rpath,$(shell pkg-config --variable=libdir $1)
endif

all: train_forecast solver_loop reentry_sweep forecast_file

%: %.c
	$(CC) $(CFLAGS) $(shell pkg-config --cflags tkgcn) $< -o $@ $(LDFLAGS) $(call libraries,tkgcn) -lm

%: %.cpp
	$(CXX) $(CXXFLAGS) $(shell pkg-config --cflags tkgcn-io) $< -o $@ $(LDFLAGS) $(call libraries,tkgcn-io)
