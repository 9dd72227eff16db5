' What libreoffice.py has LibreOffice do. It opens one document, with the document's own macros and
' links off, and exports it. It writes what it learnt to a file, one fact a line.
Option Explicit

Const CONTENTS = 23 ' of cells: values, dates, texts and formulas
Dim facts As Integer, wasAsked As Boolean

Sub Convert
    Dim folder As String, document As Object, slide As Object
    folder = ConvertToURL(Environ("HOME")) & "/"
    EnableReschedule(False) ' see run_macro in libreoffice.py
    facts = FreeFile
    Open folder & "facts" For Output As #facts
    On Error GoTo Finish
    document = StarDesktop.loadComponentFromURL(folder & "input", "_blank", 0, Array( _
        Setting("Hidden", True), _
        Setting("InteractionHandler", _
            CreateUnoListener("Question_", "com.sun.star.task.XInteractionHandler")), _
        Setting("MacroExecutionMode", com.sun.star.document.MacroExecMode.NEVER_EXECUTE), _
        Setting("UpdateDocMode", com.sun.star.document.UpdateDocMode.NO_UPDATE)))
    If IsTakenForText(document) Then GoTo Finish
    If document.supportsService("com.sun.star.sheet.SpreadsheetDocument") Then
        If PrepareSheets(document) Then
            document.storeToURL(folder & "sheets.html", Array(Setting("FilterName", "HTML (StarCalc)")))
        End If
    ElseIf document.supportsService("com.sun.star.presentation.PresentationDocument") Then
        For Each slide In document.DrawPages
            If Not slide.Visible Then Note("hidden", "slide " & slide.Number)
            NoteTexts(slide)
        Next
        ExportPdf(document, folder, "impress_pdf_Export")
    ElseIf document.supportsService("com.sun.star.drawing.DrawingDocument") Then
        ExportPdf(document, folder, "draw_pdf_Export")
    Else
        NoteDateFields(document.TextFields)
        ExportPdf(document, folder, "writer_pdf_Export")
        document.storeToURL(folder & "text", Array( _
            Setting("FilterName", "Text (encoded)"), Setting("FilterOptions", "UTF8")))
    End If
    Note("saved", "")
Finish:
    Close #facts
End Sub

Sub Note(key As String, value As String)
    Print #facts, key & " " & Replace(Replace(value, Chr(13), ""), Chr(10), Chr(11))
End Sub

' The password is offered once. Any other question, such as whether to repair, goes unanswered.
Sub Question_handle(request As Object)
    Dim answer As Object
    For Each answer In request.getContinuations()
        If HasUnoInterfaces(answer, "com.sun.star.task.XInteractionPassword") And Not wasAsked Then
            wasAsked = True
            Note("locked", "")
            answer.setPassword(Environ("DOCUMENT_PASSWORD"))
            answer.select()
        End If
    Next
End Sub

' LibreOffice opens as plain text whatever it cannot parse.
Function IsTakenForText(document As Object) As Boolean
    Dim argument As Variant
    For Each argument In document.getArgs()
        If argument.Name = "FilterName" Then IsTakenForText = (Left(argument.Value, 4) = "Text")
    Next
End Function

' Returns whether there is anything to export.
Function PrepareSheets(document As Object) As Boolean
    Dim sheet As Object, filled As Object
    For Each sheet In document.Sheets
        filled = sheet.queryContentCells(CONTENTS)
        If sheet.IsVisible Then
            Note("sheet", sheet.Name)
            If HidesSome(filled) Then Note("hidden", "rows or columns of the sheet " & sheet.Name)
            TakeTextBoxes(sheet.DrawPage)
            HideEmptyStretches(sheet)
            If filled.Count + sheet.DrawPage.Count > 0 Then
                Note("filled", sheet.Name)
                PrepareSheets = True
            End If
            If Not IsNull(sheet.findFirst(DateFunctions(sheet))) Then Note("today", "")
        ElseIf filled.Count > 0 Then
            Note("hidden", "the sheet " & sheet.Name)
        End If
    Next
End Function

Function DateFunctions(sheet As Object) As Object
    Dim search As Object
    search = sheet.createSearchDescriptor()
    search.SearchRegularExpression = True
    search.SearchString = "^=.*\b(TODAY|NOW)\("
    DateFunctions = search
End Function

Sub NoteDateFields(fields As Object)
    Dim field As Object
    For Each field In fields
        If field.supportsService("com.sun.star.text.textfield.DateTime") Then
            If Not field.IsFixed Then Note("today", "")
        End If
    Next
End Sub

Function HidesSome(cells As Object) As Boolean
    If cells.Count > 0 Then HidesSome = CountCells(cells.queryVisibleCells()) < CountCells(cells)
End Function

Function CountCells(ranges As Object) As Double
    Dim area As Variant, total As Double
    For Each area In ranges.RangeAddresses
        total = total + CDbl(area.EndRow - area.StartRow + 1) * (area.EndColumn - area.StartColumn + 1)
    Next
    CountCells = total
End Function

' The export writes every empty cell up to the last filled one, however far off that has strayed.
Sub HideEmptyStretches(sheet As Object)
    Const STRETCH_ROWS = 200, STRETCH_COLUMNS = 20
    Dim cursor As Object, used As Variant, first As Long, cells As Object
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    used = cursor.RangeAddress
    For first = STRETCH_ROWS To used.EndRow - STRETCH_ROWS Step STRETCH_ROWS
        cells = sheet.getCellRangeByPosition(0, first, used.EndColumn, first + STRETCH_ROWS - 1)
        If IsVacant(cells, sheet) Then cells.Rows.IsVisible = False
    Next
    For first = STRETCH_COLUMNS To used.EndColumn - STRETCH_COLUMNS Step STRETCH_COLUMNS
        cells = sheet.getCellRangeByPosition(first, 0, first + STRETCH_COLUMNS - 1, used.EndRow)
        If IsVacant(cells, sheet) Then cells.Columns.IsVisible = False
    Next
End Sub

Function IsVacant(cells As Object, sheet As Object) As Boolean
    Dim shape As Object, area As Variant, extent As Variant
    If cells.queryContentCells(CONTENTS).Count > 0 Then Exit Function
    For Each shape In sheet.DrawPage
        area = cells.Position
        extent = cells.Size
        If shape.Position.X < area.X + extent.Width And shape.Position.X + shape.Size.Width > area.X _
            And shape.Position.Y < area.Y + extent.Height _
            And shape.Position.Y + shape.Size.Height > area.Y Then Exit Function
    Next
    IsVacant = True
End Function

' The export would turn these into pictures.
Sub TakeTextBoxes(shapes As Object)
    Dim index As Long, shape As Object
    Do While index < shapes.Count
        shape = shapes.getByIndex(index)
        index = index + 1
        If Right(shape.ShapeType, 11) = "CustomShape" Or Right(shape.ShapeType, 9) = "TextShape" Then
            If shape.Visible Then Note("text", shape.String)
            shapes.remove(shape)
            index = index - 1
        End If
    Loop
End Sub

' These only serve to join broken words, so a shape that does not give its text is no failure.
Sub NoteTexts(shapes As Object)
    Dim index As Long, row As Long, column As Long, shape As Object
    On Error GoTo Finish
    For index = 0 To shapes.Count - 1
        shape = shapes.getByIndex(index)
        If Right(shape.ShapeType, 10) = "GroupShape" Then
            NoteTexts(shape)
        ElseIf Right(shape.ShapeType, 10) = "TableShape" Then
            For row = 0 To shape.Model.Rows.Count - 1
                For column = 0 To shape.Model.Columns.Count - 1
                    Note("text", shape.Model.getCellByPosition(column, row).String)
                Next
            Next
        ElseIf HasUnoInterfaces(shape, "com.sun.star.text.XText") Then
            Note("text", shape.String)
        End If
    Next
Finish:
End Sub

Sub ExportPdf(document As Object, folder As String, filter As String)
    document.storeToURL(folder & "output.pdf", Array( _
        Setting("FilterName", filter), _
        Setting("FilterData", Array( _
            Setting("UseTaggedPDF", True), _
            Setting("ExportFormFields", False), _
            Setting("ReduceImageResolution", False)))))
End Sub

Function Setting(key As String, value As Variant) As Object
    Dim pair As New com.sun.star.beans.PropertyValue
    pair.Name = key
    pair.Value = value
    Setting = pair
End Function
