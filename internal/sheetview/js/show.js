// showSheet draws a sheet in a container, which it fills. The sheet scrolls with whatever scrolls the container, and
// its bar sticks to the top of that, or --sheet-top below it. It takes keys while it is visible and not inert.
//
// The host has:
//   program                   the program's name in commands, such as "git pdca"
//   lines(file, first, last)  optional: a Promise of those lines of the file as the change leaves it (blob file.new),
//                             each a diff.Line or a string. It gives fewer at the end of the file.
//   draft                     optional: a sheet.Answer to resume
//   save(answer)              optional: told of each change to the answer
//   submit(answer)            optional: hands the answer over. Its Promise may give a sentence to show, and an Error's
//                             message is shown too. Without it the sheet offers commands to copy.
//   memory                    optional: an object, with what keep was last given, in place of the browser's storage,
//   keep(memory)              which a server on a new port each time cannot use: theme, layout and files read
//
// update(data) draws a newer sheet of the loop, and does nothing if it is the same. destroy() removes the sheet.
function showSheet(container, data, host) {
  const view = new View(container, host);
  view.update(data);
  return {update: newer => view.update(newer), destroy: () => view.destroy()};
}
