#include "fixture.hpp"
#include "platform/opencl_libraries.hpp"

namespace clslice::testing {
namespace {

class StandIn : public Shell {
 protected:
  /// With no help from `clslice run`.
  Result alone(const std::string& commands) const {
    return shell("export CLSLICE_REPORT=report.json LD_LIBRARY_PATH=\"$STAND_IN\"\n" + commands);
  }
};

TEST_F(StandIn, ExportsWhatTheLoaderDoesWithItsVersions) {
  const Result result = shell(R"(
    functions() { nm -D --defined-only "$1" | grep -o ' cl[A-Z].*' | sort; }
    functions "$STAND_IN/libOpenCL.so" >ours; functions "$LOADER" >theirs
    comm -13 ours theirs; test -s theirs)");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "");
}

TEST_F(StandIn, SlicesAboveTheSystemsLoader) { expect_sliced_once(alone("subject ids")); }

TEST_F(StandIn, SlicesOnceWhenTheLoaderAddsTheLayerToo) {
  expect_sliced_once(alone("OPENCL_LAYERS=$BUILD/lib/libclslice.so subject ids"));
}

TEST_F(StandIn, SlicesALoaderlessDriverAndKeepsItsOwnCallsOut) {
  // Oclgrind's clEnqueueTask calls its clEnqueueNDRangeKernel.
  expect_sliced_once(alone("CLSLICE_OPENCL_LIBRARY=$OCLGRIND subject ids tasks"));
  EXPECT_THAT(reported("ids")["device"].get<std::string>(), HasSubstr("Oclgrind"));
  EXPECT_EQ(reported("task")["launches"], 100);
}

TEST_F(StandIn, ServesUnversionedReferencesAndFindsADriverOfItsOwnName) {
  const Result result = alone(R"(
    mkdir vendor; ln -s "$OCLGRIND" vendor/libOpenCL.so
    LD_LIBRARY_PATH=$STAND_IN:$PWD/vendor unversioned_subject ids)");
  expect_sliced_once(result);
  EXPECT_THAT(reported("ids")["device"].get<std::string>(), HasSubstr("Oclgrind"));
}

TEST_F(StandIn, KeepsBothNamesWhenTheDriverHasOneOfThem) {
  EXPECT_EQ(alone("CLSLICE_OPENCL_LIBRARY=$OCLGRIND subject platforms dlopen").out, "one library\n");
}

TEST_F(StandIn, PassesOverItselfItsCopiesAndWhatIsNoLibrary) {
  expect_sliced_once(alone(R"(
    mkdir copy link text folder folder/libOpenCL.so.1
    cp "$STAND_IN/libOpenCL.so.1" copy; ln -s "$STAND_IN/libOpenCL.so.1" link; echo >text/libOpenCL.so.1
    LD_LIBRARY_PATH=$STAND_IN:copy:link:text:folder subject ids)"));
}

TEST_F(StandIn, WorksWithNothingButTheLibraryPathAndNoHome) {
  // The rest only keeps the test to one driver and out of the account's caches.
  expect_sliced_once(shell(R"(
    ln -s "$STAND_IN" relative
    env -i LD_LIBRARY_PATH=relative CLSLICE_OPENCL_LIBRARY="$OCLGRIND" CLSLICE_CACHE=off CLSLICE_MAX_GROUPS=2 \
      CLSLICE_RUNTIME_DIR="$PWD/runtime" CLSLICE_REPORT="$PWD/report.json" "$HERE/subject" chdir ids)"));
  const Result bare = shell(R"(env -i LD_LIBRARY_PATH="$STAND_IN" LD_DEBUG=files "$HERE/subject" platforms dlopen)");
  EXPECT_EQ(bare.out, "one library\n");
  EXPECT_THAT(bare.err, ::testing::ContainsRegex("calling init: [^\n]*/libclslice.so"));
}

TEST_F(StandIn, AnswersForWhatAnOldDriverLacksAndLetsItCallItself) {
  const Result result = alone("CLSLICE_OPENCL_LIBRARY=$HERE/libold_driver.so subject platforms newer finish");
  EXPECT_EQ(result.out, "create: 1 -59; retain: -59\nat load: 1; table: own; address: own\n");
  EXPECT_EQ(result.err, "");
}

TEST_F(StandIn, OffersExactlyTheVendorFunctionsOfTheRealLibrary) {
  const Result result = alone("CLSLICE_OPENCL_LIBRARY=$HERE/libold_driver.so subject vendor");
  EXPECT_EQ(result.out, "1 42 -5 0 0\n");
  EXPECT_THAT(result.err, HasSubstr("with clEnqueueMadeUpWorkACME is not sliced"));
  EXPECT_EQ(alone("subject vendor").out, "missing\n");
}

// With the older kind of table, each symbol of each library that a program loads is hashed twice, and compared with
// ours.
TEST_F(StandIn, HasAHashTableThatTurnsOtherNamesAwayQuickly) {
  EXPECT_THAT(shell("readelf -d $STAND_IN/libOpenCL.so.1").out, HasSubstr("(GNU_HASH)"));
}

TEST_F(StandIn, SeesTheVendorCallsOfAProgramThatWasBoundAtLoadTime) {
  const Result result = alone("LD_PRELOAD=$STAND_IN/libOpenCL.so.1 bound_subject");
  EXPECT_THAT(result.out, ::testing::EndsWith("address: own\n7\n"));
  EXPECT_THAT(result.err, HasSubstr("with clEnqueueMadeUpWorkACME is not sliced"));
}

TEST_F(StandIn, GivesAPluginTheDriverThatItWasLinkedTo) {
  const Result result = alone("LD_LIBRARY_PATH=$HERE LD_PRELOAD=$STAND_IN/libOpenCL.so.1 subject plugin");
  EXPECT_THAT(result.out, ::testing::EndsWith("address: own\n7\n"));
}

TEST_F(StandIn, TheLibraryAndTheCommandNeedNoFunctionThatOpenCl11Lacks) {
  const Result result = shell(R"(
    nm -Du "$BUILD/lib/libclslice.so" "$BUILD/bin/clslice" >needed
    grep -c ' U clFlush' needed
    grep -E ' U cl(Compile|Link|EnqueueFill|.*WithWaitList|.*ForPlatform|GetKernelArg|.*Device@|CreateImage@)' needed)");
  EXPECT_EQ(result.out, "2\n");
}

TEST_F(StandIn, SaysWhyThereIsNoDriver) {
  for (const char* library : {"/no/such/file", "$STAND_IN/libOpenCL.so", "$PWD/out", "libm.so.6"}) {
    const Result result = alone(std::string("CLSLICE_OPENCL_LIBRARY=") + library + " subject platforms");
    EXPECT_EQ(result.out, "clGetPlatformIDs: -1001\n") << library;
    EXPECT_THAT(result.err, HasSubstr("OpenCL is not available")) << library;
  }
}

TEST_F(StandIn, LeavesTheProgramWorkingIfTheLayerIsMissing) {
  const Result result = alone(R"(mkdir -p a/b; cp "$STAND_IN/libOpenCL.so.1" a/b; LD_LIBRARY_PATH=a/b subject ids)");
  EXPECT_EQ(result.out, "correct\n");
  EXPECT_THAT(result.err, HasSubstr("nothing is sliced"));
}

TEST_F(StandIn, ReadsTheLinkersConfigurationInOrder) {
  folder.write("conf.d/00-mali.conf", "# Arm\r\n  /usr/lib/mali \r\n");
  folder.write("conf.d/loop.conf", "/opt/with space # note\ninclude none/*\n");
  const auto top = folder.write("ld.so.conf", "include conf.d/*.conf\n\n/last");
  EXPECT_THAT(configured_library_folders(top), ::testing::ElementsAre("/usr/lib/mali", "/opt/with space", "/last"));
  EXPECT_LT(configured_library_folders(folder.write("self.conf", "/a\ninclude self.conf")).size(), 20U);
}

}  // namespace
}  // namespace clslice::testing
