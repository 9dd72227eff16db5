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
            If slide.Visible Then
                NoteTexts(slide, slide)
                NoteSpeakerNotes(slide)
                NoteSlideComments(slide)
            Else
                Note("hidden", "slide " & slide.Number)
            End If
        Next
        ExportPdf(document, folder, "impress_pdf_Export")
    ElseIf document.supportsService("com.sun.star.drawing.DrawingDocument") Then
        For Each slide In document.DrawPages
            NoteTexts(slide, slide)
            NoteSlideComments(slide)
        Next
        ExportPdf(document, folder, "draw_pdf_Export")
    Else
        AcceptChanges(document)
        NoteFields(document)
        NoteFrames(document.DrawPage)
        NoteFixedRows(document.TextTables)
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
            If filled.Count > 0 Then
                NoteMargins(document.StyleFamilies.getByName("PageStyles").getByName(sheet.PageStyle))
            End If
            NoteCellComments(sheet)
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

' A page shows a deletion right beside its replacement, so 30 and 14 would be read as 3014.
Sub AcceptChanges(document As Object)
    Dim change As Object, hasDeletion As Boolean
    If Not document.Redlines.hasElements() Then Exit Sub
    For Each change In document.Redlines
        If change.RedlineType = "Delete" Then hasDeletion = True
    Next
    If hasDeletion Then Note("hidden", "text that is deleted as a tracked change")
    document.RedlineDisplayType = com.sun.star.document.RedlineDisplayType.INSERTED
End Sub

Sub NoteFields(document As Object)
    Dim field As Object
    For Each field In document.TextFields
        If field.supportsService("com.sun.star.text.textfield.DateTime") Then
            If Not field.IsFixed Then Note("today", "")
        ElseIf field.supportsService("com.sun.star.text.textfield.Annotation") Then
            NoteComment("", field.Anchor.String, field.Author, field.Content)
        End If
    Next
End Sub

' `quote` is the text that the comment is about.
Sub NoteComment(place As String, quote As String, author As String, content As String)
    Note("comment", Join(Array(place, Replace(quote, Chr(9), " "), author, content), Chr(9)))
End Sub

' A sheet's header and footer, where an invoice often has its sender and bank account.
Sub NoteMargins(style As Object)
    If style.HeaderIsOn Then NoteMargin(style.RightPageHeaderContent)
    If style.FooterIsOn Then NoteMargin(style.RightPageFooterContent)
End Sub

' Lines with a field are left out, since they give the page's number or the day of printing.
Sub NoteMargin(content As Object)
    Dim area As Variant, paragraph As Object, portion As Object, hasField As Boolean
    For Each area In Array(content.LeftText, content.CenterText, content.RightText)
        For Each paragraph In area
            hasField = False
            For Each portion In paragraph
                If portion.TextPortionType = "TextField" Then hasField = True
            Next
            If Not hasField Then Note("text", paragraph.String)
        Next
    Next
End Sub

Sub NoteCellComments(sheet As Object)
    Dim comment As Object, cell As Object, place As String
    For Each comment In sheet.Annotations
        cell = sheet.getCellByPosition(comment.Position.Column, comment.Position.Row)
        place = "cell " & cell.Columns.getByIndex(0).Name & (comment.Position.Row + 1)
        If cell.queryVisibleCells().Count > 0 Then
            NoteComment(place, cell.String, "", comment.String)
        Else
            Note("hidden", "the comment on " & place & " of the sheet " & sheet.Name)
        End If
    Next
End Sub

Sub NoteSlideComments(slide As Object)
    Dim comments As Object, comment As Object
    comments = slide.createAnnotationEnumeration()
    Do While comments.hasMoreElements()
        comment = comments.nextElement()
        NoteComment("slide " & slide.Number, "", comment.Author, comment.TextRange.String)
    Loop
End Sub

Sub NoteSpeakerNotes(slide As Object)
    Dim shape As Object
    For Each shape In slide.NotesPage
        If IsOfType(shape, "NotesShape") Or IsTextBox(shape) Then
            If Not shape.IsEmptyPresentationObject Then Note("notes", slide.Number & " " & shape.String)
        End If
    Next
End Sub

' The boxes of a text document. One that does not give its text is still shown on its page.
Sub NoteFrames(shapes As Object)
    Dim index As Long, shape As Object
    On Error GoTo Skip
    For index = 0 To shapes.Count - 1
        shape = shapes.getByIndex(index)
        If IsOfType(shape, "GroupShape") Then
            NoteFrames(shape)
        ElseIf HasUnoInterfaces(shape, "com.sun.star.text.XText") Then
            Note("box", UnhiddenText(shape))
        End If
Continue:
    Next
    Exit Sub
Skip:
    Resume Continue
End Sub

' A row of a fixed height cuts its text off as a box does.
Sub NoteFixedRows(tables As Object)
    Dim table As Object, name As String
    For Each table In tables
        If HasFixedRow(table.Rows) Then
            For Each name In table.CellNames
                Note("box", UnhiddenText(table.getCellByName(name)))
            Next
        End If
    Next
End Sub

Function HasFixedRow(rows As Object) As Boolean
    Dim index As Long
    For index = 0 To rows.Count - 1
        If Not rows.getByIndex(index).IsAutoHeight Then HasFixedRow = True
    Next
End Function

Function UnhiddenText(box As Object) As String
    Dim paragraph As Object, portion As Object, result As String
    For Each paragraph In box.Text
        If Not paragraph.supportsService("com.sun.star.text.TextTable") Then
            For Each portion In paragraph
                If Not IsHidden(portion) Then result = result & portion.String
            Next
            result = result & Chr(10)
        End If
    Next
    UnhiddenText = result
End Function

Function IsHidden(portion As Object) As Boolean
    If portion.PropertySetInfo.hasPropertyByName("CharHidden") Then IsHidden = portion.CharHidden
End Function

Function IsOfType(shape As Object, ending As String) As Boolean
    IsOfType = (Right(shape.ShapeType, Len(ending)) = ending)
End Function

Function IsTextBox(shape As Object) As Boolean
    IsTextBox = IsOfType(shape, "CustomShape") Or IsOfType(shape, "TextShape")
End Function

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
        If IsTextBox(shape) Then
            If shape.Visible Then Note("text", shape.String)
            shapes.remove(shape)
            index = index - 1
        End If
    Loop
End Sub

' A shape that does not give its text is still shown on its slide, so that is no failure.
Sub NoteTexts(shapes As Object, slide As Object)
    Dim index As Long, shape As Object
    On Error GoTo Skip
    For index = 0 To shapes.Count - 1
        shape = shapes.getByIndex(index)
        If IsOfType(shape, "GroupShape") Then
            NoteTexts(shape, slide)
        ElseIf IsOfType(shape, "TableShape") Then
            NoteSlideTable(shape, slide)
        ElseIf HasUnoInterfaces(shape, "com.sun.star.text.XText") Then
            If IsShown(shape, slide) Then
                Note("box", shape.String)
            ElseIf shape.String <> "" Then
                Note("hidden", "text on or beside slide " & slide.Number)
            End If
        End If
Continue:
    Next
    Exit Sub
Skip:
    Resume Continue
End Sub

' A table that runs off its slide counts as one box, with a line for each row.
Sub NoteSlideTable(shape As Object, slide As Object)
    Dim row As Long, column As Long, cells As String
    For row = 0 To shape.Model.Rows.Count - 1
        For column = 0 To shape.Model.Columns.Count - 1
            cells = cells & shape.Model.getCellByPosition(column, row).String & Chr(9)
        Next
        cells = cells & Chr(10)
    Next
    If IsShown(shape, slide) Then
        Note("box", cells)
    Else
        Note("hidden", "text on or beside slide " & slide.Number)
    End If
End Sub

Function IsShown(shape As Object, slide As Object) As Boolean
    Dim area As Variant
    area = shape.BoundRect
    IsShown = shape.Visible And area.X < slide.Width And area.X + area.Width > 0 _
        And area.Y < slide.Height And area.Y + area.Height > 0
End Function

Sub ExportPdf(document As Object, folder As String, filter As String)
    document.storeToURL(folder & "output.pdf", Array( _
        Setting("FilterName", filter), _
        Setting("FilterData", Array( _
            Setting("UseTaggedPDF", True), _
            Setting("ExportFormFields", False), _
            Setting("ExportNotes", False), _
            Setting("ReduceImageResolution", False)))))
End Sub

Function Setting(key As String, value As Variant) As Object
    Dim pair As New com.sun.star.beans.PropertyValue
    pair.Name = key
    pair.Value = value
    Setting = pair
End Function
