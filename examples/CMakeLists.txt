# Builds the examples against an installed libtkgcn. -Dtkgcn_USE_STATIC_LIBS=ON links its archives.
cmake_minimum_required(VERSION 3.19)
project(tkgcn_examples C CXX)

find_package(tkgcn 0.1 REQUIRED)

add_executable(train_forecast train_forecast.c)
target_link_libraries(train_forecast PRIVATE tkgcn::tkgcn)

add_executable(solver_loop solver_loop.c)
target_link_libraries(solver_loop PRIVATE tkgcn::tkgcn m)

add_executable(reentry_sweep reentry_sweep.c)
target_link_libraries(reentry_sweep PRIVATE tkgcn::tkgcn)

add_executable(forecast_file forecast_file.cpp)
target_link_libraries(forecast_file PRIVATE tkgcn::io)
