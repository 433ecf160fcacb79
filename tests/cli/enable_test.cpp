// Launchers are checked by desktop-file-validate, and started by GLib.
#include "home_fixture.hpp"

namespace clslice::testing {
namespace {

const std::string users_launchers = "home/.local/share/applications/";

class Enable : public HomeFixture {
 protected:
  Enable() {
    const auto program = folder.write("bin/paint", R"sh(#!/bin/sh
      printf '%s\n' "$OPENCL_LAYERS" "$LD_LIBRARY_PATH" "$@")sh");
    permissions(program, std::filesystem::perms::owner_all);
    add_launcher("system/applications/org.example.Paint.desktop",
                 "Name=Easel\nName[de]=Staffelei\nExec=paint \"two words\" 100%% %F\nDBusActivatable=true\n"
                 "MimeType=image/png;\nActions=new;\n\n[Desktop Action new]\nName=New\nExec=paint --new\n");
  }

  void add_launcher(const std::string& file, const std::string& keys) const {
    folder.write(file, "[Desktop Entry]\nType=Application\n" + keys);
  }

  /// What the application prints: two of its variables, and its arguments. It has ended when the pipe is closed.
  std::string launched(const std::string& variables = "") const {
    return output_of(variables + " gio launch " + paint + " '/a $file' | cat");
  }

  std::string enabled_ids() const {
    const auto overview = nlohmann::json::parse(output_of("clslice enable --list --json"));
    std::string ids;
    for (const auto& application : overview.at("applications")) ids += application.at("id").get<std::string>() + ' ';
    return ids;
  }

  const std::string paint = users_launchers + "org.example.Paint.desktop";
  const std::string arguments = "two words\n100%\n/a $file\n";
};

TEST_F(Enable, AnApplicationGetsTheLayerAndStillStartsWithoutClslice) {
  const std::string prefix = install_oddly();
  const std::string said = output_of("clslice enable paint");
  EXPECT_TRUE(says(said, "Enabled Easel (org.example.Paint). Wrote "));
  EXPECT_TRUE(says(said, "next start"));
  EXPECT_EQ(output_of("desktop-file-validate " + paint), "");
  EXPECT_TRUE(says(text_of(paint), "clslice\" paint --new\n"));
  EXPECT_TRUE(says(text_of(paint), "\nTryExec=paint\n"));
  EXPECT_TRUE(says(text_of(paint), "\nDBusActivatable=false\n"));

  const std::string layer = prefix + "/lib/libclslice.so.0\n";
  EXPECT_EQ(launched(), layer + '\n' + arguments);
  EXPECT_EQ(launched("OPENCL_LAYERS=/other.so LD_LIBRARY_PATH=/mine"),
            "/other.so:" + layer + prefix + "/lib/clslice:/mine\n" + arguments);

  std::filesystem::remove(prefix + "/lib");
  EXPECT_TRUE(says(launched(), ("\n\n\n" + arguments).c_str()));
  EXPECT_TRUE(says(output_of("clslice log"), "nothing is sliced: there is no libclslice.so.0"));
  std::filesystem::remove_all(prefix);
  EXPECT_EQ(launched(), "\n\n" + arguments);
  EXPECT_TRUE(says(output_of("$BUILD/bin/clslice enable --list | xargs -0 echo | tr -s ' \n' ' '"),
                   "so it starts without clslice"));
}

TEST_F(Enable, TheApplicationStillOpensItsFiles) {
  EXPECT_TRUE(says(
      output_of("update-desktop-database system/applications; clslice enable paint >/dev/null; gio mime image/png"),
      "org.example.Paint.desktop"));
}

TEST_F(Enable, DisableLeavesTheHomeAsItWasInAnyOrder) {
  add_launcher("system/applications/kde/viewer.desktop", "Name=Viewer\nExec=viewer\n");
  const std::string before = home_state();
  for (const char* order : {"paint kde-viewer", "kde-viewer paint"}) {
    output_of("clslice enable paint kde-viewer");
    EXPECT_TRUE(says(text_of(users_launchers + "kde/viewer.desktop"), "clslice viewer\n"));
    EXPECT_TRUE(says(output_of("clslice enable paint"), "enabled already"));
    EXPECT_TRUE(says(output_of(std::string("clslice disable ") + order), "Disabled Viewer (kde-viewer). Removed "));
    EXPECT_EQ(home_state(), before);
  }
  EXPECT_TRUE(says(output_of("clslice disable paint"), "is not enabled"));
}

TEST_F(Enable, TheUsersOwnLaunchersAndLinksComeBackExactly) {
  folder.write(paint, "# Mine\r\n[Desktop Entry]\r\nType=Application\r\nName=My easel\r\nExec = paint --mine");
  add_launcher("home/store/tool.desktop", "Name=Tool\nExec=tool\n");
  output_of("chmod 700 " + paint + "; ln -s ../../../store/tool.desktop " + users_launchers);
  const std::string before = home_state();
  const std::string stored = text_of("home/store/tool.desktop");
  EXPECT_TRUE(says(output_of("clslice enable 'my easel' tool"), "Changed your own launcher"));
  EXPECT_TRUE(says(launched(), "libclslice.so.0\n\n--mine\n"));
  EXPECT_EQ(enabled_ids(), "org.example.Paint tool ");
  EXPECT_EQ(text_of("home/store/tool.desktop"), stored);
  output_of("clslice disable paint tool");
  EXPECT_EQ(home_state(), before);
}

TEST_F(Enable, LaterEditsSurviveEnableAndDisable) {
  const std::string edit = "sed -i -e 's/ %F/ --fast %F/' -e '/^Name=Easel/a Icon=mine' ";
  output_of("clslice enable paint; " + edit + paint + "; clslice enable paint --route stand-in");
  EXPECT_TRUE(says(launched(), "/lib/clslice\ntwo words\n100%\n--fast\n"));
  EXPECT_TRUE(says(output_of("clslice disable paint"), "edits of yours"));
  output_of(edit + "system/applications/org.example.Paint.desktop");
  EXPECT_EQ(text_of(paint), text_of("system/applications/org.example.Paint.desktop"));
}

TEST_F(Enable, DoctorNoticesAnUpgradeAndEnableFollowsIt) {
  output_of("clslice enable paint; sed -i 's/100%%/--upgraded/' system/applications/*.desktop; rm vendors/pocl.icd");
  const auto enabled = nlohmann::json::parse(output_of("clslice doctor --json --log /dev/null")).at("enabled");
  EXPECT_EQ(enabled.at("applications").at(0).at("name"), "Easel");
  EXPECT_TRUE(says(enabled.at("problems").at(0), "has changed since it was copied"));
  EXPECT_TRUE(says(output_of("clslice enable paint"), "up to date"));
  EXPECT_TRUE(says(launched(), "--upgraded"));
  EXPECT_TRUE(says(output_of("LC_ALL=de_AT.UTF-8 clslice doctor --log /dev/null"), "Application  Staffelei"));
  EXPECT_TRUE(says(output_of("rm -r system; clslice disable paint"), "Removed"));
}

TEST_F(Enable, FindsTheLauncherThatTheDesktopWouldUse) {
  add_launcher("local/applications/org.example.Paint.desktop",
               "Name=Easel\nName[de]=Staffelei\nExec=env A=1 paint --local\n");
  add_launcher("system/applications/paint-import.desktop", "Name=Import\nExec=paint --import\nNoDisplay=true\n");
  output_of("ln -s . system/applications/loop");
  for (const char* name : {"org.example.Paint.desktop", "ORG.EXAMPLE.PAINT", "easel", "Staffelei", "paint",
                           "system/applications/org.example.Paint.desktop"}) {
    output_of(std::string("clslice enable ") + name);
    EXPECT_TRUE(says(text_of(paint), "clslice env A=1 paint --local\n")) << name;
    EXPECT_TRUE(says(output_of(std::string("clslice disable ") + name), "Removed")) << name;
  }
}

TEST_F(Enable, RefusalsSayWhyAndChangeNothing) {
  add_launcher("system/applications/calc.desktop", "Name=Calc\nExec=office --calc\n");
  add_launcher("system/applications/writer.desktop", "Name=Writer\nExec=office --writer\n");
  add_launcher("system/applications/gone.desktop", "Name=Gone\nExec=gone\n");
  add_launcher("local/applications/gone.desktop", "Hidden=true\n");
  add_launcher("system/applications/flat.desktop", "Name=Flat\nExec=/usr/bin/flatpak run org.example.Flat @@u %U @@\n");
  add_launcher("system/applications/maps.desktop", "Name=Maps\nExec=gapplication launch org.example.Maps\n");
  add_launcher("system/applications/bad.desktop", "Name=Bad\nExec=bad\n[Desktop Action a]\nExec=bad \"open\n");
  add_launcher("system/applications/prime.desktop", "Name=Prime\nExec=DRI_PRIME=1 game\n");
  add_launcher("system/applications/moves.desktop", "Name=Moves\nExec=cd /opt && ./game\n");
  add_launcher("system/applications/python3.11.desktop", "Name=Python\nExec=python3.11\n");
  for (const std::string kind : {"strict", "classic"}) {
    add_launcher("system/applications/" + kind + ".desktop",
                 "Name=Snap\nExec=env HINT=1 " + folder.path().native() + "/snap/bin/" + kind + " %f\n");
    folder.write("snap/" + kind + "/current/meta/snap.yaml", "name: x\nconfinement: " + kind + '\n');
  }
  const std::string before = home_state();
  expect_failure("clslice enable", 2, "name an application");
  expect_failure("clslice enable --all paint", 2, "not both");
  expect_failure("clslice enable paint office", 2, "fits 2 launchers");
  expect_failure("clslice enable paintt", 2, "the nearest is 'Paint'");
  expect_failure("clslice enable gone", 2, "no application is named");
  expect_failure("clslice enable 11", 2, "no application is named");
  expect_failure("clslice enable prime", 1, "a shell's syntax");
  expect_failure("clslice enable moves", 1, "a shell's syntax");
  expect_failure("clslice enable flat", 1, "it is a Flatpak");
  expect_failure("clslice enable strict", 1, "strictly confined");
  expect_failure("clslice enable maps", 1, "enable --all reaches it");
  expect_failure("clslice enable bad", 1, "a quote is left open");
  EXPECT_EQ(home_state(), before);
  expect_failure("clslice enable flat classic", 1, "Enabled Snap (classic)");
}

}  // namespace
}  // namespace clslice::testing
